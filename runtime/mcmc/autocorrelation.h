#pragma once
#include <span>
#include <vector>

namespace ppc::mcmc {

/// Consecutive draws of one chain.
using Points = std::vector<std::vector<double>>;

/// Returns the largest lag-1 autocorrelation of any coordinate, between 0 and 1. It is estimated from the
/// mean squared jump and the variance over all `chains`, so chains that disagree raise it. Too few draws
/// give 1.
[[nodiscard]] double find_max_autocorrelation(std::span<const Points> chains);

/// Returns the absolute deviations of the draws from their mean over all `chains`.
[[nodiscard]] std::vector<Points> fold_draws(std::span<const Points> chains);

}  // namespace ppc::mcmc
