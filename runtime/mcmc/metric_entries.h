#pragma once
#include <optional>

#include "ppc/mcmc.h"
#include "runtime/mcmc/metric.h"

/// Converts between a `Metric` and the entries of its inverse: a diagonal, or a symmetric matrix in row-major
/// order.
namespace ppc::mcmc {

/// Returns nothing unless `entries` are finite and positive definite.
[[nodiscard]] std::optional<Metric> create_metric(std::span<const double> entries, std::size_t dimension);

/// Converts a user's `entries`, which must be valid for `form`. Throws `Error` otherwise.
[[nodiscard]] Metric parse_inverse_metric(std::span<const double> entries, std::size_t dimension,
                                          MetricForm form);

[[nodiscard]] std::vector<double> get_dense_entries(const Metric& metric);

}  // namespace ppc::mcmc
