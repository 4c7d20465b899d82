#pragma once
#include <limits>

#include "runtime/mcmc/metric.h"
#include "runtime/mcmc/objective.h"

/// Short L-BFGS searches from starting points, with a trust region and no line search. `position` has a
/// finite log density and gradient, before and after.
namespace ppc::mcmc {

/// Uses at most `max_gradient_count` evaluations, and stops once five steps gain less than the expected
/// distance of a draw below the mode. Going further would take a hierarchical model into its funnel.
void optimize_start(Objective& objective, Position& position, int max_gradient_count);

/// Continues to a local maximum in the coordinates that `metric` whitens, with at most `max_gradient_count`
/// evaluations. Stops early above `max_log_density`.
void optimize_preconditioned(Objective& objective, Position& position, const Metric& metric,
                             int max_gradient_count, double max_log_density);

}  // namespace ppc::mcmc
