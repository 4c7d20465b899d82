#pragma once
#include "runtime/mcmc/fisher_metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::mcmc {

/// Returns axes that span what the transform of `density` leaves unwhitened at `position`, in coordinates
/// divided by `scale`: a Krylov subspace of the Hessian in the whitened coordinates, and the other
/// coordinates with their columns of the Hessian. It takes a few dozen gradients, and finds directions that
/// are too weak to stand out among the principal axes of the draws.
[[nodiscard]] Axes find_krylov_axes(Objective& objective, const Position& position,
                                    const TransformedDensity& density, std::span<const double> scale);

}  // namespace ppc::mcmc
