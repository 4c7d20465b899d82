#include "ppc/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "ppc/model.h"
#include "runtime/driver/compatibility.h"
#include "runtime/driver/csv_sink.h"
#include "runtime/driver/platform.h"
#include "runtime/storage/chain_file.h"
#include "runtime/storage/verdict_json.h"
#include "support/parallel.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;

/// A new run that is younger than this is cheaper to repeat after a power failure than to sync to disk.
constexpr std::chrono::seconds kMinAgeToSync(10);

[[noreturn]] void throw_foreign_file_error(const fs::path& file) {
  throw Error(DiagnosticCode::Mismatch, fmt::format("{} is not the file that this run wrote", file.string()));
}

/// Another platform may drop other constants from the log density, and a chain that kept its old value could
/// reject every proposal.
void reevaluate_chains(const Model& model, const RunOptions& options, std::span<ChainSnapshot> chains) {
  const std::unique_ptr<Evaluator> evaluator = model.evaluator({}, 1, options.cancel);
  for (ChainSnapshot& chain : chains) {
    if (chain.point.empty()) continue;
    // A chain with a transform is evaluated again in its own coordinates when it is restored.
    const std::vector<double>& point = chain.original_point.empty() ? chain.point : chain.original_point;
    chain.log_density = evaluator->log_density_gradient(point, chain.gradient);
    if (std::isfinite(chain.log_density)) continue;
    throw Error(DiagnosticCode::Evaluation, "this build of ppc rejects the point at which the run stopped",
                "resume with the build and the options that began the run");
  }
}

/// The rows after a checkpoint can be kept only if the chains will reproduce them exactly.
enum class LaterRows { Keep, Drop };

/// A `CsvSink` that also keeps a checkpoint up to date. Call `start`, `restart` or `resume` before the run.
class CheckpointSink final : public CsvSink {
 public:
  CheckpointSink(const Model& model, const DrawSource& source, const RunOptions& options,
                 const fs::path& directory)
      : CsvSink(model, source, options, directory),
        checkpoint_{model.fingerprint(), model.data_fingerprint(), compute_platform_fingerprint(model),
                    options, options.inits.size()} {
    if (options.until_ess) checkpoint_.options.max_draws = options.get_max_draw_count();
  }

  /// Writes the checkpoint that precedes warm-up.
  void start() const { write_checkpoint(files_.checkpoint, checkpoint_, Durability::PageCache); }

  /// Empties the files of a run that stopped in warm-up, and starts. Throws `Error` if they hold draws.
  void restart() const {
    for (const fs::path& file : files_.chains)
      storage::read_chain_file(file, {}, [&](std::span<const double>) { throw_foreign_file_error(file); });
    for (const fs::path& file : files_.chains) fs::resize_file(file, 0);
    start();
  }

  /// Reopens the files at the offsets in `records`, and reads their draws. Throws `Error`, without modifying
  /// the files, if they belong to another run.
  void resume(std::span<const ChainRecord> records, LaterRows later_rows) {
    for (std::size_t i = 0; i < writers_.size(); ++i) {
      writers_[i].resume(records[i].offset);
      check_header(i);
      if (writers_[i].count_draws() <= planned_draw_count_) continue;
      throw Error(DiagnosticCode::Argument,
                  fmt::format("{} has {} draws already, and {} are requested", files_.chains[i].string(),
                              writers_[i].count_draws(), planned_draw_count_),
                  {OptionReference{Option::Draws}, " is the total, including the saved draws"});
    }
    resumed_progress_.resize(writers_.size());
    parallel_for(writers_.size(), layout_.options.threads, [&](std::size_t i) {
      const fs::path& file = files_.chains[i];
      if (later_rows == LaterRows::Drop) {
        fs::resize_file(file, records[i].offset.byte_count);
        writers_[i].resume(records[i].offset);
      }
      storage::read_chain_file(file, {}, [&](std::span<const double> row) {
        if (row.size() != 1 + layout_.columns.size()) throw_foreign_file_error(file);
        stores_[i]->append(row);
      });
      resumed_progress_[i] = {records[i].statistics, writers_[i].count_draws()};
    });
  }

  [[nodiscard]] std::vector<ChainProgress> get_resumed_progress() const override { return resumed_progress_; }
  [[nodiscard]] bool has_checkpoints() const override { return true; }

  void update_checkpoint(std::vector<ChainSnapshot>& snapshots, std::span<const ChainProgress> progress,
                         int planned_draw_count) override {
    const bool is_extended = std::exchange(planned_draw_count_, planned_draw_count) != planned_draw_count;
    checkpoint_.options.draws = planned_draw_count;
    checkpoint_.chains = std::move(snapshots);
    checkpoint_.records.clear();
    for (std::size_t i = 0; i < writers_.size(); ++i)
      checkpoint_.records.push_back({writers_[i].commit_offset(), progress[i].statistics});
    is_checkpoint_dirty_ = true;
    // An extension is saved immediately, so that the files never hold more draws than the checkpoint plans.
    if (is_extended || Clock::now() >= next_save_time_) save_checkpoint();
  }

  void close(const SampleReport& report, int draw_count) override {
    if (is_checkpoint_dirty_) save_checkpoint();
    CsvSink::close(report, draw_count);
  }

  void abort(int draw_count) noexcept override {
    for (CsvWriter& writer : writers_) {
      try {
        close_chain(writer, draw_count, {});
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // The failure that caused the abort is reported instead.
      }
    }
    std::error_code ignored;
    if (lock_.are_files_empty()) {
      fs::remove(files_.checkpoint, ignored);
    } else {
      lock_.keep_empty_files();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  void check_header(std::size_t chain) const {
    const fs::path& file = files_.chains[chain];
    storage::HeaderValues settings = storage::read_settings(file);
    if (settings["seed"] != fmt::to_string(layout_.options.seed) ||
        settings["id"] != fmt::to_string(layout_.options.first_chain_id + chain) ||
        settings["model_fingerprint"] != layout_.model_fingerprint ||
        settings["data_fingerprint"] != layout_.data_fingerprint)
      throw_foreign_file_error(file);
    // The fingerprint covers the codes, but not their labels.
    if (const auto reason = storage::find_mismatch(settings, {{"data_encoding", layout_.data_encoding}})) {
      throw Error(DiagnosticCode::Mismatch,
                  fmt::format("cannot resume {}, as its data differ from these: {}", file.string(), *reason));
    }
  }

  /// Saves are at least a second apart, and take at most 1% of the time. The rows are flushed first, so that
  /// a checkpoint never points past the end of a file.
  void save_checkpoint() {
    const Clock::time_point start = Clock::now();
    const bool should_sync = !resumed_progress_.empty() || start - start_time_ >= kMinAgeToSync;
    for (CsvWriter& writer : writers_) writer.flush();
    if (should_sync) std::ranges::for_each(files_.chains, sync_file);
    if (should_sync && !std::exchange(is_directory_synced_, true))
      sync_directory_path(fs::absolute(files_.checkpoint).parent_path());
    write_checkpoint(files_.checkpoint, checkpoint_, should_sync ? Durability::Fsync : Durability::PageCache);
    is_checkpoint_dirty_ = false;
    next_save_time_ =
        start + std::max<Clock::duration>(std::chrono::seconds(1), 100 * (Clock::now() - start));
  }

  Checkpoint checkpoint_;
  std::vector<ChainProgress> resumed_progress_;
  Clock::time_point start_time_ = Clock::now();
  Clock::time_point next_save_time_ = Clock::time_point::min();
  bool is_checkpoint_dirty_ = false;
  bool is_directory_synced_ = false;
};

RunResult run_and_save_verdict(const DrawSource& source, const RunOptions& options, CheckpointSink& sink,
                               const RunCallbacks& callbacks) {
  RunResult result = run_driver(source, options, sink, callbacks);
  result.files = sink.get_files().chains;
  if (result.draws == 0) return result;
  if (options.shares_directory && source.has_trajectories &&
      source.count_saved_parameters() < source.parameter_count) {
    result.verdict.findings.push_back(
        {.kind = "partly_merged",
         .problem = "the parameters that were not saved cannot be compared with those of other tasks.",
         .help = "to have every parameter compared across chains, save them all",
         .serious = false});
  }
  storage::write_saved_verdict(sink.get_files().verdict, result.verdict, result.files);
  return result;
}

}  // namespace

RunResult run(const Model& model, const RunOptions& options, const fs::path& directory,
              const RunCallbacks& callbacks) {
  const DrawSource source = make_draw_source(model, options);
  CheckpointSink sink(model, source, options, directory);
  sink.check_empty();
  if (options.shares_directory) check_shared_directory(model, directory);
  sink.start();
  return run_and_save_verdict(source, options, sink, callbacks);
}

SavedRun read_saved_run(const fs::path& directory, std::optional<int> first_chain_id) {
  RunOptions options;
  options.shares_directory = first_chain_id.has_value();
  options.first_chain_id = first_chain_id.value_or(1);
  const fs::path file = RunFiles(directory, options).checkpoint;
  if (!fs::exists(file)) {
    throw Error(DiagnosticCode::File,
                fmt::format("there is no run to resume, as there is no {}", file.string()),
                {"check ", OptionReference{Option::Output}, " and ", OptionReference{Option::ChainId},
                 ", or start a new run, without ", OptionReference{Option::Resume}});
  }
  const Checkpoint saved = read_checkpoint(file);
  return {saved.options, !saved.chains.empty(), Derivation::from_fingerprint(saved.model_fingerprint)};
}

RunResult resume(const Model& model, const RunOptions& options, const fs::path& directory,
                 const RunCallbacks& callbacks) {
  RunOptions resumed_options = options;
  const DrawSource source = make_draw_source(model, resumed_options);
  CheckpointSink sink(model, source, options, directory);
  Checkpoint saved = read_checkpoint(sink.get_files().checkpoint);
  check_resumable(saved, model, options, directory);
  if (saved.chains.empty()) {
    sink.restart();
    return run_and_save_verdict(source, options, sink, callbacks);
  }
  if (saved.chains.front().point.size() != model.dimension())
    throw_corrupt_checkpoint_error(sink.get_files().checkpoint);
  const bool changed_platform = saved.platform_fingerprint != compute_platform_fingerprint(model);
  if (changed_platform) reevaluate_chains(model, options, saved.chains);
  sink.resume(saved.records, changed_platform ? LaterRows::Drop : LaterRows::Keep);
  resumed_options.resume = &saved.chains;
  RunResult result = run_and_save_verdict(source, options, sink, callbacks);
  result.changed_platform = changed_platform;
  return result;
}

}  // namespace ppc
