#include "stdlib/kernels/solvers/peaks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

namespace ppc::solvers {

std::optional<Bracket> find_missed_peak(std::span<const Sample> nodes, std::span<const Sample> probes,
                                        double min_area, double lower, double upper) {
  // Where a rule has converged, the nodes beside a smooth maximum are within a few percent of it.
  constexpr double kMaxResolvedRatio = 1.25;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Sample& probe : probes) {
    Sample left{-kInfinity, 0};
    Sample right{kInfinity, 0};
    for (const Sample& node : nodes) {
      if (left.x < node.x && node.x <= probe.x) left = node;
      if (probe.x <= node.x && node.x < right.x) right = node;
    }
    // A rule has no nodes beyond the point where its terms first become negligible.
    const double margin = std::max(1.0, std::abs(probe.x));
    if (std::isinf(left.x)) left.x = std::max(lower, probe.x - margin);
    if (std::isinf(right.x)) right.x = std::min(upper, probe.x + margin);
    if (probe.magnitude > kMaxResolvedRatio * std::max(left.magnitude, right.magnitude) &&
        probe.magnitude * (right.x - left.x) > min_area) {
      return Bracket{left, probe, right};
    }
  }
  return std::nullopt;
}

std::optional<Bracket> find_unresolved_peak(std::span<Sample> nodes) {
  std::ranges::sort(nodes, {}, &Sample::x);
  std::optional<Bracket> worst;
  double max_area = 0;
  for (const auto& [left, middle, right] : std::views::adjacent<3>(nodes)) {
    const auto [lower, higher] = std::minmax(left.magnitude, right.magnitude);
    const double area = (middle.magnitude - lower) * (right.x - left.x);
    if (middle.magnitude <= higher || !(area > max_area)) continue;
    max_area = area;
    worst = {left, middle, right};
  }
  return worst;
}

std::optional<Sample> scan_for_support(const MagnitudeFunction& magnitude, double lower, double upper) {
  // A normal density is nonzero over 76 standard deviations, so the finest grid finds one whose standard
  // deviation is at least 1e-4 of its distance from the origin.
  constexpr int kMaxIntervalCount = 1 << 13;
  constexpr double kMaxDistance = 1e12;
  const double origin = std::clamp(0.0, lower, upper);
  const double first = std::asinh(std::max(lower - origin, -kMaxDistance));
  const double last = std::asinh(std::min(upper - origin, kMaxDistance));
  for (int count = 2; count <= kMaxIntervalCount; count *= 2) {
    for (int i = 1; i < count; i += 2) {
      const double fraction = static_cast<double>(i) / count;
      // The uniform grid has no finite points if a limit is infinite.
      for (const double x :
           {origin + std::sinh(std::lerp(first, last, fraction)), lower + fraction * (upper - lower)}) {
        if (!(lower < x && x < upper)) continue;
        if (const Sample sample{x, magnitude(x)}; sample.magnitude > 0) return sample;
      }
    }
  }
  return std::nullopt;
}

double locate_peak(const MagnitudeFunction& magnitude, Bracket bracket) {
  constexpr int kMaxIterations = 200;
  auto& [left, middle, right] = bracket;
  for (int i = 0; i < kMaxIterations && std::min(left.magnitude, right.magnitude) < 0.9 * middle.magnitude;
       ++i) {
    const bool is_left_wider = middle.x - left.x > right.x - middle.x;
    Sample& far = is_left_wider ? left : right;
    Sample& near = is_left_wider ? right : left;
    const double x = std::midpoint(middle.x, far.x);
    const Sample trial{x, magnitude(x)};
    if (trial.magnitude > middle.magnitude) {
      near = middle;
      middle = trial;
    } else {
      far = trial;
    }
  }
  return middle.x;
}

}  // namespace ppc::solvers
