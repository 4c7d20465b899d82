#include "runtime/report/figures.h"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

#include "runtime/diagnostics/order.h"

namespace ppc::report {
namespace {

using diagnostics::Indexed;
using diagnostics::quantile;
using diagnostics::Sorted;

struct Range {
  double low;
  double high;
};

/// Returns the range of the draws, without outliers that would compress the rest of the plot.
Range get_visible_range(const Sorted& sorted) {
  const double lower = quantile(sorted, 0.25);
  const double upper = quantile(sorted, 0.75);
  const double radius = 5 * (upper - lower);
  if (radius == 0) return {sorted.front().value, sorted.back().value};
  return {std::max(sorted.front().value, std::min(lower - radius, quantile(sorted, 0.01))),
          std::min(sorted.back().value, std::max(upper + radius, quantile(sorted, 0.99)))};
}

Distribution make_histogram(const Sorted& sorted, Range range) {
  constexpr double kMaxBarCount = 100;
  const double first = std::floor(range.low);
  const double step = std::max(1.0, std::ceil((range.high - first) / kMaxBarCount));
  std::vector<double> heights(1 + static_cast<std::size_t>((range.high - first) / step));
  for (const Indexed& draw : sorted) {
    const double bar = (draw.value - first) / step;
    if (bar >= 0 && bar < static_cast<double>(heights.size()))
      heights[static_cast<std::size_t>(bar)] += 1 / static_cast<double>(sorted.size());
  }
  return {true, first, step, std::move(heights)};
}

/// Returns a Gaussian kernel density estimate with Scott's bandwidth, reflected at the ends so that bounds
/// remain visible.
Distribution estimate_density(const Sorted& sorted, Range range) {
  constexpr std::ptrdiff_t kCells = 80;
  const double step = (range.high - range.low) / kCells;
  const auto count = static_cast<double>(sorted.size());
  std::vector<double> mass(kCells);
  double sum = 0;
  double squares = 0;
  for (const Indexed& draw : sorted) {
    if (draw.value < range.low || draw.value > range.high) continue;
    const double position = (draw.value - range.low) / step;
    mass[std::min(kCells - 1, static_cast<std::ptrdiff_t>(position))] += 1 / (count * step);
    sum += position;
    squares += position * position;
  }
  const double spread = std::fmin(std::sqrt(squares / count - sum * sum / (count * count)),
                                  (quantile(sorted, 0.75) - quantile(sorted, 0.25)) / (1.34 * step));
  const double bandwidth = std::max(0.5, 1.06 * spread * std::pow(count, -0.2));
  const std::ptrdiff_t radius = std::min(kCells, 1 + static_cast<std::ptrdiff_t>(4 * bandwidth));
  std::vector<double> heights(kCells);
  double total_weight = 0;
  for (std::ptrdiff_t offset = -radius; offset <= radius; ++offset) {
    const double weight = std::exp(-0.5 * std::pow(static_cast<double>(offset) / bandwidth, 2));
    total_weight += weight;
    for (std::ptrdiff_t i = 0; i < kCells; ++i) {
      const std::ptrdiff_t j = i + offset;
      heights[i] += weight * mass[j < 0 ? -1 - j : std::min(j, 2 * kCells - 1 - j)];
    }
  }
  for (double& height : heights) height /= total_weight;
  return {false, range.low + step / 2, step, std::move(heights)};
}

Distribution make_distribution(const Sorted& sorted) {
  const Range range = get_visible_range(sorted);
  const double width = range.high - range.low;
  if (width == 0) return {true, range.low, 1, {1}};
  if (!std::isnormal(width)) return {};
  const auto is_integer = [](const Indexed& draw) { return draw.value == std::floor(draw.value); };
  return std::ranges::all_of(sorted, is_integer) ? make_histogram(sorted, range)
                                                 : estimate_density(sorted, range);
}

/// Tied draws are distributed evenly over the ranks that they share, so that the rank histogram of an integer
/// variable is flat when the chains agree.
std::vector<double> compute_rank_histogram(const Sorted& sorted, std::size_t chains, std::size_t length) {
  std::vector<double> fractions(chains * kRankBins);
  const double bins_per_rank = kRankBins / static_cast<double>(sorted.size());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].value == sorted[first].value) ++end;
    const double from = static_cast<double>(first) * bins_per_rank;
    const double to = static_cast<double>(end) * bins_per_rank;
    for (auto bin = static_cast<std::size_t>(from); bin < kRankBins && static_cast<double>(bin) < to; ++bin) {
      const auto edge = static_cast<double>(bin);
      const double fraction =
          (std::min(to, edge + 1) - std::max(from, edge)) / ((to - from) * static_cast<double>(length));
      for (std::size_t i = first; i < end; ++i)
        fractions[sorted[i].index / length * kRankBins + bin] += fraction;
    }
  }
  return fractions;
}

std::string encode_base64(const std::string& bytes) {
  using namespace boost::archive::iterators;
  using Encoder = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
  return {Encoder(bytes.begin()), Encoder(bytes.end())};
}

}  // namespace

Packed pack(std::span<const double> values) {
  constexpr unsigned kNotFinite = 65535;
  std::vector<double> finite;
  std::ranges::copy_if(values, std::back_inserter(finite), [](double x) { return std::isfinite(x); });
  Packed packed;
  if (!finite.empty()) {
    const auto [low, high] = std::ranges::minmax(finite);
    const auto middle = finite.begin() + std::ssize(finite) / 2;
    std::ranges::nth_element(finite, middle);
    packed = {low, high, low > 0 && high > 20 * low && high > 6 * *middle};
  }
  // Halved, so that no difference overflows.
  const auto scaled = [&](double x) { return packed.logarithmic ? std::log(x) : x / 2; };
  const double origin = scaled(packed.low);
  const double width = scaled(packed.high) - origin;
  std::string bytes;
  for (const double x : values) {
    const double position = width > 0 ? (scaled(x) - origin) / width : 0;
    const unsigned code = std::isfinite(x) ? std::lround(position * (kNotFinite - 1)) : kNotFinite;
    bytes += {static_cast<char>(code >> 8U), static_cast<char>(code)};
  }
  packed.codes = encode_base64(bytes);
  return packed;
}

Figures make_figures(std::span<const double> draws, std::size_t chains) {
  Sorted sorted = diagnostics::sort(draws);
  std::erase_if(sorted, [](const Indexed& draw) { return std::isinf(draw.value); });
  if (sorted.empty()) return {};
  return {make_distribution(sorted), compute_rank_histogram(sorted, chains, draws.size() / chains)};
}

}  // namespace ppc::report
