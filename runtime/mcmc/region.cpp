#include "runtime/mcmc/region.h"

#include <array>
#include <cmath>
#include <numbers>
#include <ranges>

#include "runtime/mcmc/lbfgs.h"
#include "runtime/mcmc/whitening.h"

namespace ppc::mcmc {
namespace {

constexpr std::size_t kMaxPointCount = 128;
constexpr std::size_t kMinPointCount = 12;
constexpr double kNegligibleMassRatio = 1e-4;
/// The distance between the means of separate modes, in units of the sum of their standard deviations.
constexpr double kMinSeparation = 3;

Vector compute_mean(const std::ranges::sized_range auto& points) {
  Vector mean((*points.begin()).size());
  for (const Vector& point : points)
    mean = add_scaled(std::move(mean), 1.0 / static_cast<double>(points.size()), point);
  return mean;
}

/// Returns the mean, and the standard deviation times the square root of the autocorrelation time of an AR(1)
/// fit. A chain that diffuses, as along a funnel, is not confined to the range that it has visited so far.
Moments compute_long_run_moments(std::span<const double> values) {
  const auto [mean, sd] = compute_moments(values);
  double squared_jumps = 0;
  for (const auto [previous, next] : std::views::pairwise(values))
    squared_jumps += std::pow(next - previous, 2);
  if (squared_jumps == 0) return {mean, sd};
  const double correlation = 1 - squared_jumps / (2 * sd * sd * static_cast<double>(values.size() - 1));
  return {mean, correlation > 0 ? sd * std::sqrt((1 + correlation) / (1 - correlation)) : sd};
}

double compute_separation(std::span<const double> first, std::span<const double> second) {
  const Moments a = compute_long_run_moments(first);
  const Moments b = compute_long_run_moments(second);
  return a.mean == b.mean ? 0 : std::abs(a.mean - b.mean) / (a.sd + b.sd);
}

std::vector<double> project_points(std::span<const Vector> points, const auto& projection) {
  return {std::from_range, std::views::transform(points, projection)};
}

double compute_coordinate_separation(const Region& first, const Region& second, std::size_t index) {
  const auto get_coordinate = [&](const Vector& point) { return point[index]; };
  return compute_separation(project_points(first.points, get_coordinate),
                            project_points(second.points, get_coordinate));
}

/// Returns the separation along Fisher's linear discriminant for the covariance `metric`. The first half of
/// the draws determines the direction and the second half tests it, since in high dimensions some direction
/// separates any two samples.
double compute_discriminant_separation(const Region& first, const Region& second, const Metric& metric) {
  const auto split_points = [](std::span<const Vector> points) {
    return std::pair(points.first(points.size() / 2), points.subspan(points.size() / 2));
  };
  const auto [first_training, first_test] = split_points(first.points);
  const auto [second_training, second_test] = split_points(second.points);
  const auto whiten_point = [&](const Vector& point) {
    return whiten_offset(metric, add_scaled(point, -1, first.center.point));
  };
  const Vector direction =
      whiten_offset(metric, add_scaled(compute_mean(first_training), -1, compute_mean(second_training)));
  const auto project_point = [&](const Vector& point) { return dot(direction, whiten_point(point)); };
  return compute_separation(project_points(first_test, project_point),
                            project_points(second_test, project_point));
}

}  // namespace

// The log mass equals the mean log density plus the entropy of the region's distribution. With whitened
// points y and gradients h, the entropy is at most that of independent normals with variances Var y[i] (the
// maximum entropy property), and at least that of normals with variances 1 / E h[i]² (Stam's inequality).
LogMassBounds estimate_log_mass(const Window& draws, const Metric& metric) {
  const std::size_t dimension = metric.scale().size();
  const auto count = static_cast<double>(draws.size());
  const Vector mean = compute_mean(std::views::transform(draws, &Position::point));
  Vector variances(dimension);
  Vector precisions(dimension);
  double virial = 0;
  std::vector<double> log_densities;
  for (const Position* draw : draws) {
    const Vector y = whiten_offset(metric, add_scaled(draw->point, -1, mean));
    const Vector h = whiten_gradient(metric, draw->gradient);
    for (std::size_t i = 0; i < dimension; ++i) {
      variances[i] += y[i] * y[i] / count;
      precisions[i] += h[i] * h[i] / count;
    }
    virial -= dot(y, h) / (count * static_cast<double>(dimension));
    log_densities.push_back(draw->log_density);
  }

  const Moments log_density = compute_moments(log_densities);
  const double half_dimension = 0.5 * static_cast<double>(dimension);
  const double base = log_density.mean + metric.log_volume() +
                      half_dimension * std::log(2 * std::numbers::pi * std::numbers::e);
  // The virial is 1 at equilibrium, and measures the fraction of the variance that the draws have covered.
  // The other terms cover the bias of a log sample variance, and the Monte Carlo error.
  const double margin =
      half_dimension * (4 / count - std::log(std::clamp(virial, 1e-12, 1.0))) + log_density.sd;
  LogMassBounds bounds{base - margin, base + margin};
  for (std::size_t i = 0; i < dimension; ++i) {
    // At equilibrium variance * precision >= 1. A much smaller product means that coordinate i is unexplored.
    constexpr double kMinProduct = 0.25;
    const double min_variance = precisions[i] > 0 ? kMinProduct / precisions[i] : 0;
    bounds.upper += 0.5 * std::log(std::max(variances[i], min_variance));
    bounds.lower += 0.5 * std::log(std::min(1 / precisions[i], variances[i] / kMinProduct));
  }
  if (!std::isfinite(bounds.upper)) bounds.upper = INFINITY;
  if (!std::isfinite(bounds.lower)) bounds.lower = -INFINITY;
  return bounds;
}

Region::Region(Chain& chain, const WarmupHistory& history)
    : center(chain.position),
      metric(chain.integrator.metric),
      step_size(chain.step_size),
      mean_log_density(history.get_mean_log_density()),
      log_density_change(history.get_log_density_change()),
      has_trend(history.has_trend()) {
  const Window window_draws = history.get_window_draws();
  Window draws(std::from_range, std::views::stride(window_draws, 1 + window_draws.size() / kMaxPointCount));
  if (draws.empty()) draws.push_back(&chain.position);
  for (const Position* draw : draws) {
    points.push_back(draw->point);
    log_densities.push_back(draw->log_density);
  }
  log_mass = estimate_log_mass(draws, history.get_metric());
  center.point = compute_mean(points);
  AuxiliaryObjective(chain).evaluate(center);
  if (!center.is_finite()) center = chain.position;
}

bool Region::is_negligible_beside(const Region& other) const {
  // A chain whose log density is rising may be on its way to a region with more mass.
  const double extrapolation = 5 * std::max(log_density_change, 0.0);
  return log_mass.upper + extrapolation - other.log_mass.lower < std::log(kNegligibleMassRatio);
}

double Region::get_max_log_density() const {
  const std::size_t dimension = center.point.size();
  return mean_log_density + 0.5 * static_cast<double>(dimension) + 3 * get_log_density_scale(dimension);
}

bool has_barrier(Objective& objective, const Position& first, const Position& second) {
  constexpr double kMinDepth = 0.5;
  const Vector offset = add_scaled(second.point, -1, first.point);
  std::vector<double> profile{first.log_density};
  Position position = first;
  // The barrier beside a narrow mode is close to it.
  for (const double fraction : {0.0625, 0.25, 0.5, 0.75, 0.9375}) {
    position.point = add_scaled(first.point, fraction, offset);
    objective.evaluate(position);
    if (!position.is_finite()) return true;
    profile.push_back(position.log_density);
  }
  profile.push_back(second.log_density);
  for (auto value = profile.begin() + 1; value + 1 != profile.end(); ++value) {
    const double rim =
        std::min(*std::max_element(profile.begin(), value), *std::max_element(value + 1, profile.end()));
    if (rim - *value > kMinDepth) return true;
  }
  return false;
}

bool are_separate_modes(Objective& objective, const Region& first, const Region& second) {
  if (first.has_trend || second.has_trend) return false;
  if (std::min(first.points.size(), second.points.size()) < kMinPointCount) return false;
  if (compute_separation(first.log_densities, second.log_densities) > kMinSeparation) return true;
  const bool is_apart = compute_coordinate_separation(
                            first, second, find_separating_coordinate(first, second)) > kMinSeparation ||
                        compute_discriminant_separation(first, second, first.metric) > kMinSeparation ||
                        compute_discriminant_separation(first, second, second.metric) > kMinSeparation;
  return is_apart && has_barrier(objective, first.center, second.center);
}

std::size_t find_separating_coordinate(const Region& first, const Region& second) {
  std::vector<double> separations(first.center.point.size());
  for (std::size_t i = 0; i < separations.size(); ++i)
    separations[i] = compute_coordinate_separation(first, second, i);
  return std::ranges::max_element(separations) - separations.begin();
}

}  // namespace ppc::mcmc
