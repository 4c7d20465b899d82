#pragma once
#include <optional>

#include "runtime/mcmc/chain.h"
#include "runtime/mcmc/history.h"

namespace ppc::mcmc {

/// Bounds on the log of the integral of the unnormalized density over a region.
struct LogMassBounds {
  double lower = 0;
  double upper = 0;
};

/// Bounds the mass of the region that `draws` sample, in any dimension and for any shape. `metric` must have
/// been fitted to other draws; its accuracy determines only how tight the bounds are. `draws` is not empty.
[[nodiscard]] LogMassBounds estimate_log_mass(const Window& draws, const Metric& metric);

/// The part of the posterior that one chain visited in one adaptation window.
struct Region {
  /// `history` is that of `chain`. Evaluates the density once.
  Region(Chain& chain, const WarmupHistory& history);

  /// Returns whether the mass of this region is under 0.01% of the mass of `other`.
  [[nodiscard]] bool is_negligible_beside(const Region& other) const;
  /// Returns the log density that the maximum in this region is not expected to exceed.
  [[nodiscard]] double get_max_log_density() const;

  std::vector<Vector> points;         ///< Evenly thinned draws, in order. There is at least one.
  std::vector<double> log_densities;  ///< At `points`.
  Position center;                    ///< The mean of `points`.
  Metric metric;                      ///< The chain's metric after the window.
  double step_size;
  double mean_log_density;    ///< Over the second half of the window.
  double log_density_change;  ///< From the first half of the window to the second.
  bool has_trend;
  LogMassBounds log_mass;
};

/// Returns whether the log density has a local minimum on the segment between two positions.
[[nodiscard]] bool has_barrier(Objective& objective, const Position& first, const Position& second);

/// Returns whether two regions are distinct modes: neither has a trend, and their draws are much further
/// apart than the chains can diffuse, either in log density, or in location with a barrier between them.
[[nodiscard]] bool are_separate_modes(Objective& objective, const Region& first, const Region& second);

/// Returns the index of the coordinate in which the draws of two regions are furthest apart.
[[nodiscard]] std::size_t find_separating_coordinate(const Region& first, const Region& second);

}  // namespace ppc::mcmc
