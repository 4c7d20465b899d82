#pragma once
#include <algorithm>
#include <cmath>
#include <vector>

namespace ppc::test {

/// Returns the Kolmogorov-Smirnov distance of `sample` from uniform(0, 1), times the square root of its size.
inline double compute_ks_statistic(std::vector<double> sample) {
  if (std::ranges::any_of(sample, [](double u) { return std::isnan(u); })) return NAN;
  // Unoptimised code sorts pointers faster than iterators.
  std::sort(sample.data(), sample.data() + sample.size());
  const auto count = static_cast<double>(sample.size());
  double distance = 0;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    distance = std::max(distance, std::abs(sample[k] * count - (static_cast<double>(k) + 0.5)));
  }
  return (distance + 0.5) / std::sqrt(count);
}

}  // namespace ppc::test
