#pragma once
#include "runtime/mcmc/fisher_metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::mcmc {

inline constexpr int kExchangesPerTransition = 16;

/// A Metropolis move that swaps two coefficients, with their local scales. Under a sparse prior, correlated
/// predictors are alternative explanations of the data, which trajectories can exchange only through a region
/// of low density. The move leaves any posterior invariant.
struct ExchangeMove {
  struct Candidate {
    std::vector<int>
        coordinates;    ///< The coefficient and then the logs of its scales. All have equal counts.
    double sign = 1;    ///< Swapped coefficients are multiplied by the product of the signs.
    double weight = 1;  ///< Proportional to the probability of being proposed as the destination.
  };

  std::vector<Candidate> candidates;

  /// Swaps a large coefficient with another. Takes at most one gradient. `proposal` is scratch space.
  void apply(Objective& objective, Rng& rng, Position& position, Position& proposal) const;
};

/// Returns a move among those of the `groups` between which the `draws` are undecided, or one without
/// candidates. Each group is the `coordinates` of a candidate.
[[nodiscard]] ExchangeMove find_exchange_move(const Window& draws, std::span<const std::vector<int>> groups,
                                              Objective& objective);

}  // namespace ppc::mcmc
