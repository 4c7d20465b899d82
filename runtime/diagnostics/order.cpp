#include "runtime/diagnostics/order.h"

#include <algorithm>
#include <array>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>

#include "runtime/diagnostics/sums.h"

namespace ppc::diagnostics {
namespace {

constexpr unsigned kRadixBits = 11;
constexpr std::uint32_t kRadix = 1U << kRadixBits;

/// Sorts `draws`, which has no NaN, by a radix sort of their indices among `kRadix`² equal intervals, and
/// then sorts within each interval. Unless the tails are very heavy, few intervals hold two different values.
Sorted sort_by_intervals(std::span<const double> draws, double min, double intervals_per_unit) {
  struct Entry {
    std::uint32_t interval;
    std::uint32_t index;
  };
  const std::size_t count = draws.size();
  const auto buffer = std::make_unique_for_overwrite<Entry[]>(2 * count);
  const std::span entries(buffer.get(), count);
  const std::span partly_sorted(buffer.get() + count, count);
  std::array<std::uint32_t, kRadix> low_offsets{};
  std::array<std::uint32_t, kRadix> high_offsets{};
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto interval = static_cast<std::uint32_t>((draws[i] - min) * intervals_per_unit);
    entries[i] = {interval, i};
    ++low_offsets[interval % kRadix];
    ++high_offsets[interval / kRadix];
  }
  std::exclusive_scan(low_offsets.begin(), low_offsets.end(), low_offsets.begin(), 0U);
  std::exclusive_scan(high_offsets.begin(), high_offsets.end(), high_offsets.begin(), 0U);
  for (const Entry entry : entries) partly_sorted[low_offsets[entry.interval % kRadix]++] = entry;
  for (const Entry entry : partly_sorted) entries[high_offsets[entry.interval / kRadix]++] = entry;

  Sorted sorted(count);
  for (std::size_t i = 0; i < count; ++i) sorted[i] = {draws[entries[i].index], entries[i].index};
  for (std::size_t i = 1; i < count; ++i) {
    if (sorted[i - 1].value <= sorted[i].value) [[likely]]
      continue;
    std::size_t first = i - 1;
    while (first > 0 && entries[first - 1].interval == entries[i].interval) --first;
    while (i + 1 < count && entries[i + 1].interval == entries[i].interval) ++i;
    boost::sort::pdqsort_branchless(sorted.data() + first, sorted.data() + i + 1, kByValue);
  }
  return sorted;
}

}  // namespace

Sorted sort(std::span<const double> draws) {
  // Below this count, the radix sort's tables cost more than a comparison sort.
  constexpr std::size_t kMinRadixSortCount = 128;
  if (draws.size() >= kMinRadixSortCount && draws.size() < std::numeric_limits<std::uint32_t>::max() &&
      std::isfinite(compute_mean(draws))) {
    double min = draws.front();
    double max = draws.front();
    for (const double x : draws) {
      min = std::min(min, x);
      max = std::max(max, x);
    }
    const double intervals_per_unit = (kRadix * kRadix - 1) / (max - min);
    if (std::isnormal(intervals_per_unit)) return sort_by_intervals(draws, min, intervals_per_unit);
  }
  Sorted sorted;
  sorted.reserve(draws.size());
  for (std::size_t i = 0; i < draws.size(); ++i) {
    if (!std::isnan(draws[i])) sorted.push_back({draws[i], i});
  }
  boost::sort::pdqsort_branchless(sorted.begin(), sorted.end(), kByValue);
  return sorted;
}

double quantile(const Sorted& sorted, double probability) {
  const double index = probability * static_cast<double>(sorted.size() - 1);
  const double below = sorted[static_cast<std::size_t>(index)].value;
  const double above = sorted[static_cast<std::size_t>(std::ceil(index))].value;
  const double fraction = index - std::floor(index);
  return below == above ? below : (1 - fraction) * below + fraction * above;
}

}  // namespace ppc::diagnostics
