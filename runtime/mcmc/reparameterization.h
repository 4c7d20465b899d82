#pragma once
#include "runtime/mcmc/metric_adaptation.h"

namespace ppc::mcmc {

/// If the last window of `adaptation` shows slow mixing, fits the density's transform and runs unrecorded
/// probe chains under it. If they are more efficient, the chains take over their transform, positions and
/// tuning, and lose their histories. Otherwise only the gradient counts change. Returns whether they did.
bool try_reparameterization(std::span<Chain> chains, MetricAdaptation& adaptation,
                            const SampleOptions& options);

}  // namespace ppc::mcmc
