#pragma once

#include "runtime/mcmc/metric.h"

/// The change of variables x = origin + A y, where A Aᵀ is the inverse metric. These functions are not
/// vectorized like the leapfrog step, but several threads may share a `Metric`.
namespace ppc::mcmc {

/// Returns A⁻¹ `offset`.
[[nodiscard]] Vector whiten_offset(const Metric& metric, Vector offset);
/// Returns A `offset`.
[[nodiscard]] Vector unwhiten_offset(const Metric& metric, Vector offset);
/// Returns Aᵀ `gradient`.
[[nodiscard]] Vector whiten_gradient(const Metric& metric, Vector gradient);

}  // namespace ppc::mcmc
