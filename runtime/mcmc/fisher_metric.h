#pragma once
#include <functional>
#include <span>
#include <vector>

#include "ppc/mcmc.h"
#include "runtime/mcmc/metric.h"

namespace ppc::mcmc {

/// The draws of one chain.
using Window = std::vector<const Position*>;

/// Orthonormal vectors.
using Axes = std::vector<std::vector<double>>;
/// Returns the subspace to search for directions, in place of the principal axes of the draws. Its
/// coordinates are divided by `scale`.
using AxisFinder = std::function<Axes(std::span<const double> scale)>;

/// Returns the metric that minimizes the Fisher divergence between the whitened draws and a standard normal.
/// That divergence compares gradients, and so needs far fewer draws than a covariance does. Each window is
/// centred on its own mean.
///
/// The diagonal is corrected only along directions that exceed sampling noise and save more time than they
/// cost, unless `form` requests none or all. A coordinate whose scale the draws do not determine keeps its
/// scale from `previous`.
[[nodiscard]] Metric fit_fisher_metric(std::span<const Window> windows, const Metric& previous,
                                       MetricForm form = MetricForm::Automatic,
                                       const AxisFinder& find_axes = {});

}  // namespace ppc::mcmc
