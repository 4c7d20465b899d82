#pragma once

#include "runtime/mcmc/chain.h"
#include "runtime/mcmc/history.h"

namespace ppc::mcmc {

/// The first iteration at which the draws are taken to describe the region that a chain is in.
inline constexpr int kMinAdaptationLength = 100;

/// Returns the synchronization point after `iteration`: 10, 20, 35, 60, 100, 160, 256, 409, 654 and so on.
[[nodiscard]] int get_next_synchronization_point(int iteration);

/// Convergence tests on the draws of one adaptation window.
struct WindowStatus {
  bool chains_agree = false;      ///< The log densities have one distribution, so the chains share a metric.
  bool is_stationary = false;     ///< No chain is in its initial transient.
  bool has_rising_chain = false;  ///< The log density of some chain has an upward trend.
};

/// Runs chains in adaptation windows, and fits their metrics at the synchronization points between them.
class MetricAdaptation {
 public:
  MetricAdaptation(std::span<Chain> chains, const SampleOptions& options);

  /// Runs the chains up to iteration `end` and updates their metrics and step sizes. `planned_length` is the
  /// warm-up length that progress callbacks receive.
  WindowStatus run_window(int end, int planned_length);
  /// Gives every chain the hierarchical groups that the retained draws show.
  void share_groups();
  /// Gives every chain the independence and exchange moves that are effective on the retained draws.
  void share_moves();

  [[nodiscard]] WarmupHistory& get_history(const Chain& chain) { return histories_[&chain - chains_.data()]; }

 private:
  void advance_chain(Chain& chain, int end, int planned_length);
  /// Returns the chains that are not so far below `highest` that their region may have another shape.
  std::vector<const Chain*> select_pooled_chains(const WarmupHistory& highest, bool have_equal_distributions);
  /// Returns the lower median of the chains' gradient limits, which a minority of outliers cannot raise.
  GradientLimit compute_shared_limit(std::span<const Chain* const> chains, std::span<const double> scale);
  /// Returns the draws of `chain` after its transient, determined without reference to the other chains.
  Window get_own_draws(const Chain& chain);

  std::span<Chain> chains_;
  const SampleOptions& options_;
  std::vector<WarmupHistory> histories_;
};

}  // namespace ppc::mcmc
