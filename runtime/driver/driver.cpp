#include "ppc/driver.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "ppc/stan_csv.h"
#include "runtime/driver/run_draws.h"
#include "runtime/mcmc/snapshot.h"
#include "runtime/storage/draw_store.h"

namespace ppc {
namespace {

/// Returns the number of draws per chain to extend a run of `draw_count` to, up to the maximum, or nothing if
/// all `parameters` meet `options.until_ess` and the R-hat limit.
std::optional<int> plan_extension(const RunOptions& options, int draw_count,
                                  std::span<const Summary> parameters) {
  const double ess = options.until_ess.value_or(0);
  double factor = 1;  // The estimated ratio of the required number of draws to `draw_count`.
  for (const Summary& s : parameters) {
    if (s.sd == 0) continue;
    const double required = std::max({ess / s.ess_bulk, ess / s.ess_tail, (s.rhat - 1) / (kRhatLimit - 1)});
    factor = std::max(factor, std::isnan(required) ? 2 : required);
  }
  if (factor == 1) return std::nullopt;
  const double extended_count = std::ceil(draw_count * std::clamp(1.1 * factor, 1.25, 4.0));
  return static_cast<int>(std::min<double>(options.get_max_draw_count(), extended_count));
}

class Driver {
 public:
  Driver(const DrawSource& source, const RunOptions& options, DrawSink& sink)
      : source_(source), options_(options), sink_(sink), chains_(options.chains) {
    const std::vector<ChainProgress> resumed = sink.get_resumed_progress();
    for (std::size_t i = 0; i < resumed.size(); ++i) chains_[i].progress = resumed[i];
    // The draws that an earlier process did not save are lost, so a resumed run uses the saved ones.
    if (!resumed.empty() || !discards_parameters() || !select_saved_) return;
    const std::optional<std::filesystem::path> directory = sink.get_spill_directory();
    parameter_stores_ = storage::make_draw_stores(
        options.chains, source.parameter_count, options.draws,
        directory ? options.draw_memory : std::numeric_limits<std::size_t>::max(), directory.value_or(""));
  }

  RunResult run(const RunCallbacks& callbacks) {
    RunResult result;
    try {
      result.report = source_.sample(make_sample_callbacks(callbacks));
      if (callbacks.on_sampled) callbacks.on_sampled();
      result.draws = count_draws();
      sink_.close(result.report, result.draws);
    } catch (...) {
      sink_.abort(count_draws());
      throw;
    }
    if (result.draws == 0 || !select_saved_) return result;
    static_cast<FitSummary&>(result) =
        view_draws().summarize(result.report, options_.first_chain_id, options_.threads);
    add_findings(result.verdict.findings);
    return result;
  }

 private:
  /// Each has its own cache lines, since a different thread writes each.
  struct alignas(64) ChainState {
    ChainProgress progress;
    std::vector<double> saved_values;
  };

  SampleCallbacks make_sample_callbacks(const RunCallbacks& outer) {
    SampleCallbacks callbacks{.on_start = outer.on_start};
    callbacks.on_draw = [this, &outer](const Draw& draw) {
      record_draw(draw);
      if (outer.on_draw) outer.on_draw(draw);
    };
    callbacks.on_tuned = [this](int chain, const Tuning& tuning) { sink_.write_tuning(chain, tuning); };
    if (options_.until_ess && source_.has_trajectories && select_saved_)
      callbacks.on_length_reached = [this](int draw_count) { return extend_run(draw_count); };
    if (sink_.has_checkpoints()) {
      callbacks.on_snapshot = [this](std::vector<ChainSnapshot> snapshots, int planned_draw_count) {
        const std::vector progress(std::from_range, std::views::transform(chains_, &ChainState::progress));
        sink_.update_checkpoint(snapshots, progress, planned_draw_count);
      };
    }
    return callbacks;
  }

  void record_draw(const Draw& draw) {
    if (!draw.warmup) chains_[draw.chain].progress.statistics.add(draw.transition, options_.max_depth);
    sink_.write_draw(draw, select_values(draw));
    if (!draw.warmup && !parameter_stores_.empty())
      parameter_stores_[draw.chain]->append((draw.*source_.values).first(source_.parameter_count));
  }

  SavedValues select_values(const Draw& draw) {
    if (!thinning_.is_saved(draw)) return std::nullopt;
    const std::span<const double> values = draw.*source_.values;
    if (source_.saved_columns.size() == values.size()) return values;
    std::vector<double>& selected = chains_[draw.chain].saved_values;
    selected.resize(source_.saved_columns.size());
    std::ranges::transform(source_.saved_columns, selected.begin(), [&](std::size_t i) { return values[i]; });
    return selected;
  }

  int extend_run(int draw_count) {
    const std::optional<int> extension = plan_extension(
        options_, draw_count, view_draws().get_diagnosed_draws().draws.summarize(options_.threads));
    missed_ess_target_ = extension && *extension <= draw_count;
    return extension.value_or(draw_count);
  }

  /// Returns the length of the shortest chain, before thinning.
  [[nodiscard]] int count_draws() const {
    return std::ranges::min(std::views::transform(chains_, [](const ChainState& chain) {
      return std::max(chain.progress.statistics.transitions, chain.progress.resumed_draw_count);
    }));
  }

  /// Returns whether the sink receives fewer draws or parameters than the verdict needs.
  [[nodiscard]] bool discards_parameters() const {
    return source_.has_trajectories &&
           (options_.thin > 1 || source_.count_saved_parameters() < source_.parameter_count);
  }

  [[nodiscard]] RunDraws view_draws() const {
    RunDraws draws{.select_saved = select_saved_, .has_trajectories = source_.has_trajectories};
    for (const std::size_t i : std::span(source_.saved_columns).first(source_.count_saved_parameters()))
      draws.saved_parameters.push_back(source_.columns[i]);
    for (const ChainState& chain : chains_) draws.transitions.push_back(chain.progress.statistics);
    if (options_.thin == 1) draws.saved_transitions = draws.transitions;
    if (!parameter_stores_.empty()) {
      const auto columns = source_.columns.first(source_.parameter_count);
      draws.all_parameters = Fit{.names = {std::from_range, std::views::transform(columns, element_name)},
                                 .draws = storage::view_stores(parameter_stores_, 0, columns.size()),
                                 .transitions = draws.transitions};
    }
    return draws;
  }

  void add_findings(std::vector<Finding>& findings) const {
    if (discards_parameters() && parameter_stores_.empty()) {
      findings.push_back(
          {.kind = "partly_judged",
           .problem = "R-hat and ESS were computed from the saved draws alone, as the run was resumed.",
           .help = "to diagnose every draw of every parameter after resuming, save them all",
           .serious = false});
    }
    if (missed_ess_target_) {
      findings.push_back({.kind = "capped",
                          .problem = "the run reached its maximum number of draws before its ESS target.",
                          .help = {"raise ", OptionReference{Option::MaxDraws}}});
    }
  }

  const DrawSource& source_;
  const RunOptions& options_;
  DrawSink& sink_;
  Thinning thinning_ = options_.get_thinning();
  ColumnSelector select_saved_ = sink_.get_saved_draws();
  std::vector<ChainState> chains_;
  storage::DrawStores parameter_stores_;  ///< Every draw of every parameter. Empty unless they are needed.
  bool missed_ess_target_ = false;
};

}  // namespace

RunResult run_driver(const DrawSource& source, const RunOptions& options, DrawSink& sink,
                     const RunCallbacks& callbacks) {
  return Driver(source, options, sink).run(callbacks);
}

}  // namespace ppc
