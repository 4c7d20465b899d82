#pragma once
#include <optional>
#include <string>
#include <vector>

#include "ppc/driver.h"

namespace ppc {

/// A view of a run's draws and transitions, wherever they are stored. The summaries and verdict of a
/// `RunResult` and of a `Posterior` are both computed from it.
struct RunDraws {
  ColumnSelector select_saved;                ///< As in `DrawSink::get_saved_draws`.
  std::vector<std::string> saved_parameters;  ///< The leading saved columns that are parameters.
  bool has_trajectories = false;
  std::vector<TransitionStatistics> transitions;  ///< All transitions after warm-up.
  std::vector<TransitionStatistics>
      saved_transitions;              ///< Those with a saved row. Empty if they are unknown.
  std::optional<Fit> all_parameters;  ///< Every draw of every parameter, if they were stored separately.

  /// Returns the draws on which convergence is diagnosed: `all_parameters`, or else the saved parameters, or
  /// else `lp__`.
  [[nodiscard]] Fit get_diagnosed_draws() const;
  /// Summarizes the saved draws, and diagnoses the run. Every chain must have at least one saved draw.
  [[nodiscard]] FitSummary summarize(const SampleReport& report, int first_chain_id, int threads) const;
};

}  // namespace ppc
