#pragma once
#include <cstddef>
#include <span>
#include <vector>

namespace ppc::diagnostics {

/// A draw, and its index before sorting.
struct Indexed {
  double value;
  std::size_t index;
};
using Sorted = std::vector<Indexed>;
inline constexpr auto kByValue = [](const Indexed& a, const Indexed& b) { return a.value < b.value; };

/// Omits NaN.
[[nodiscard]] Sorted sort(std::span<const double> draws);

/// Interpolates between order statistics, as R does by default. `sorted` must not be empty.
[[nodiscard]] double quantile(const Sorted& sorted, double probability);

}  // namespace ppc::diagnostics
