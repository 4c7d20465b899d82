#pragma once
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ppc/run.h"

#pragma GCC visibility push(default)
/// The sampling driver, which streams draws from a source to a sink. `run`, `resume`, `sample_posterior` and
/// `generate` differ only in their source and sink.
namespace ppc {

/// A producer of draws, and the layout of their columns.
struct DrawSource {
  std::span<const std::string> columns;    ///< The names in Stan CSV syntax, parameters first.
  std::size_t parameter_count = 0;         ///< The number of columns that are parameters.
  std::vector<std::size_t> saved_columns;  ///< Indices into `columns`, in increasing order.
  bool has_trajectories = false;           ///< Whether NUTS makes the draws, so convergence is diagnosed.
  std::function<SampleReport(const SampleCallbacks&)> sample;
  std::span<const double> Draw::* values = &Draw::values;  ///< The member that holds the columns.

  [[nodiscard]] std::vector<std::string> get_saved_column_names() const;
  [[nodiscard]] std::size_t count_saved_parameters() const;
};

/// Returns the source that samples `model`, and saves the variables in `options.keep`. It refers to both
/// arguments. Throws `Error` for an invalid option.
[[nodiscard]] DrawSource make_draw_source(const Model& model, const RunOptions& options);

/// Returns a view of up to `count` columns from `first`, truncated to the current length of the shortest
/// chain.
using ColumnSelector = std::function<DrawTable(std::size_t first, std::size_t count)>;

/// The driver's state for one chain after warm-up.
struct ChainProgress {
  TransitionStatistics statistics;
  /// The number of draws that the sink held on resuming. It exceeds the transition count until the chain
  /// catches up.
  int resumed_draw_count = 0;
};

/// The destination of a run's draws. Calls to `write_draw` and `write_tuning` for different chains may
/// overlap.
class DrawSink {
 public:
  DrawSink() = default;
  DrawSink(const DrawSink&) = delete;
  DrawSink& operator=(const DrawSink&) = delete;
  virtual ~DrawSink() = default;

  /// Receives every draw in order, including warm-up draws and those that thinning discards.
  virtual void write_draw(const Draw& draw, SavedValues values) = 0;
  /// Called when the warm-up of `chain` ends.
  virtual void write_tuning(int chain, const Tuning& tuning) = 0;
  /// Called after the last draw. `draw_count` is the length of the shortest chain, before thinning.
  virtual void close(const SampleReport& report, int draw_count) = 0;
  /// Called if sampling or `close` throws. That exception then propagates.
  virtual void abort(int /*draw_count*/) noexcept {}

  /// Returns a selector over the saved draws after warm-up: `lp__`, which only a source without trajectories
  /// may omit, then the saved columns. If it is empty, the run has no summaries, verdict or ESS target.
  [[nodiscard]] virtual ColumnSelector get_saved_draws() const { return {}; }
  /// Returns the directory for the driver's temporary files, or nothing if it must use memory alone.
  [[nodiscard]] virtual std::optional<std::filesystem::path> get_spill_directory() const { return {}; }

  [[nodiscard]] virtual bool has_checkpoints() const { return false; }
  /// Called as `SampleCallbacks::on_snapshot` is, if `has_checkpoints`. It may move from `snapshots`.
  virtual void update_checkpoint(std::vector<ChainSnapshot>& /*snapshots*/,
                                 std::span<const ChainProgress> /*progress*/, int /*planned_draw_count*/) {}
  /// Returns the state of each chain of a resumed run. It is empty for a new run.
  [[nodiscard]] virtual std::vector<ChainProgress> get_resumed_progress() const { return {}; }
};

/// Streams the draws of `source` to `sink`, thinned and extended to the ESS target as `options` specify, and
/// closes the sink. The verdict covers every transition and every parameter, whether saved or not.
RunResult run_driver(const DrawSource& source, const RunOptions& options, DrawSink& sink,
                     const RunCallbacks& callbacks = {});

}  // namespace ppc
#pragma GCC visibility pop
