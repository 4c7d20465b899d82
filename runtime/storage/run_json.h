#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "ppc/sample.h"

/// The representation of a metric in Stan's files.
namespace ppc {

/// Stan's readers have no name for a low-rank metric, so it is written as its diagonal.
[[nodiscard]] std::string_view get_metric_name(MetricForm form);

[[nodiscard]] std::vector<std::span<const double>> get_dense_metric_rows(const Tuning& tuning);

}  // namespace ppc
