#pragma once
#include <cstddef>
#include <span>
#include <vector>

/// Pareto-smoothed importance sampling (Vehtari and others, 2024).
namespace ppc::diagnostics {

/// Replaces the `count` largest of the sorted log weights, whose maximum is 0, by quantiles of a fitted
/// generalized Pareto distribution. Returns its shape.
double smooth_tail(std::span<double> log_weights, std::size_t count);

/// The leave-one-out estimates for one observation.
struct PointwiseLoo {
  double elpd;
  double p_loo;  ///< The log predictive density under the full posterior, minus `elpd`.
  double pareto_k;
};

/// `log_likelihood` holds the observation's finite log likelihood in every draw, in chain order.
[[nodiscard]] PointwiseLoo compute_pointwise_loo(std::vector<double> log_likelihood, std::size_t chains);

}  // namespace ppc::diagnostics
