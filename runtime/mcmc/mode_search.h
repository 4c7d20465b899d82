#pragma once

#include "runtime/mcmc/metric_adaptation.h"
#include "runtime/mcmc/region.h"

namespace ppc::mcmc {

/// Finds the modes that the chains and further starts lead to, and compares their masses. It moves chains out
/// of regions with negligible mass, and reports every other mode.
///
/// The search draws from random streams of its own and makes no draw callbacks. Its evaluations are added to
/// the chains' gradient counts.
class ModeSearch {
 public:
  ModeSearch(std::span<Chain> chains, MetricAdaptation& adaptation, const SampleOptions& options);

  /// Summarizes the region of each chain after an adaptation window, unless it is too early for that.
  void update_chain_regions();
  /// Optimizes from further starts, and runs a probe chain from each optimum that is in no known region.
  /// Random starts are drawn in the first call only. It also examines the positions that restarts abandoned.
  void search_starts();
  /// Moves each chain whose region has negligible mass to a draw from the region with the most. Returns
  /// whether any chain moved.
  bool restart_negligible_chains();
  /// Returns the modes, other than the reference mode, whose mass is not negligible.
  [[nodiscard]] std::vector<SecondaryMode> find_secondary_modes();

 private:
  /// A position whose basin of attraction has been examined, up to `max_log_density`.
  struct Basin {
    Position position;
    double max_log_density;
  };

  [[nodiscard]] bool is_adapted() const { return chains_.front().report.warmup >= kMinAdaptationLength; }
  [[nodiscard]] const Region& get_dominant_region() const;
  /// Returns whether only a region e^50 times wider in every coordinate could offset this `log_density`.
  [[nodiscard]] bool is_far_below_all(double log_density) const;
  [[nodiscard]] bool is_negligible_optimum(double log_density) const;
  [[nodiscard]] bool is_in_known_basin(Objective& objective, const Position& position) const;
  [[nodiscard]] Rng create_stream(const Chain& chain) const;

  /// For a warm-up too short to describe the chains' regions, describes them by probe chains.
  void probe_chain_regions();
  /// Returns the optima of the starts that are in no known basin, by descending log density.
  std::vector<Position> find_candidates();
  std::vector<Position> draw_starts(Chain& chain, Objective& objective) const;
  /// Runs an unrecorded chain from `start` until its region is classified. Returns that region, unless it is
  /// one of `chain_regions_`.
  std::optional<Region> run_probe(Chain& owner, const Position& start, const Metric& metric);
  void restart_chain(std::size_t index, const Region& destination);

  std::span<Chain> chains_;
  MetricAdaptation& adaptation_;
  const SampleOptions& options_;
  std::vector<Region> chain_regions_;  ///< One per chain.
  std::vector<Region> probe_regions_;
  std::vector<Basin> basins_;  ///< Of the probes, and of the regions that chains were moved out of.
  std::vector<std::vector<Position>> abandoned_positions_;  ///< Per chain, not yet searched from.
  bool has_drawn_starts_ = false;
  int stream_count_ = 0;
};

}  // namespace ppc::mcmc
