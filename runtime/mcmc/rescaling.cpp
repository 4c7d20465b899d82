#include "runtime/mcmc/rescaling.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <ranges>

#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {
namespace {

constexpr std::size_t kMaxCandidateCount = 6;
constexpr std::size_t kMinMemberCount = 4;
constexpr std::size_t kTrialCount = 24;
constexpr double kMinAcceptanceRate = 0.1;

double compute_draw_mean(const Window& draws, const auto& value) {
  double sum = 0;
  for (const Position* draw : draws) sum += value(*draw);
  return sum / static_cast<double>(draws.size());
}

double compute_draw_sd(const Window& draws, const auto& value) {
  const double mean = compute_draw_mean(draws, value);
  return std::sqrt(compute_draw_mean(draws, [&](const Position& p) { return std::pow(value(p) - mean, 2); }));
}

/// Returns the standard deviation of the log of a group's scale, conditional on its effects.
double get_conditional_log_scale_sd(const Group& group) {
  return 1 / std::sqrt(2 * static_cast<double>(group.members.size()));
}

Position evaluate_shifted(Position position, std::size_t coordinate, double shift, Objective& objective) {
  position.point[coordinate] += shift;
  objective.evaluate(position);
  return position;
}

/// Returns the coordinates that are most correlated with the log density, as a scale that many coordinates
/// share is.
std::vector<std::size_t> find_candidate_scales(const Window& draws) {
  const auto log_density = std::mem_fn(&Position::log_density);
  const double mean_log_density = compute_draw_mean(draws, log_density);
  const double log_density_sd = compute_draw_sd(draws, log_density);
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < draws.front()->point.size(); ++i) {
    const auto coordinate = [&](const Position& p) { return p.point[i]; };
    const double covariance = compute_draw_mean(
        draws, [&](const Position& p) { return coordinate(p) * (p.log_density - mean_log_density); });
    const double correlation = std::abs(covariance) / (compute_draw_sd(draws, coordinate) * log_density_sd);
    if (correlation > 0.25) ranked.emplace_back(correlation, i);
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<std::size_t> scales;
  for (std::size_t k = 0; k < std::min(ranked.size(), kMaxCandidateCount); ++k)
    scales.push_back(ranked[k].second);
  return scales;
}

/// Returns the median of the values that are not NaN, or NaN if there are none.
double compute_median(std::vector<double> values) {
  std::erase_if(values, [](double x) { return std::isnan(x); });
  if (values.empty()) return std::nan("");
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A member's prior adds (location − member) × exp(−2 × exponent × scale) to its gradient, times a constant,
/// and no other term of that gradient depends on the scale. So the members are the coordinates whose gradient
/// changes are one linear function of their values, and the changes for a negative and a positive step of the
/// scale determine the exponent.
std::optional<Group> probe_centred(std::size_t scale, const Position& at, Objective& objective) {
  constexpr double kStep = 0.25;
  const Position above = evaluate_shifted(at, scale, kStep, objective);
  const Position below = evaluate_shifted(at, scale, -kStep, objective);
  if (!above.is_finite() || !below.is_finite()) return std::nullopt;
  const auto response = [&](std::size_t i) { return above.gradient[i] - at.gradient[i]; };

  std::vector<std::size_t> members;
  for (std::size_t i = 0; i < at.point.size(); ++i) {
    if (i != scale && std::abs(response(i)) > 1e-9 * std::abs(at.gradient[i])) members.push_back(i);
  }
  if (members.empty()) return std::nullopt;
  const auto compute_member_median = [&](const auto& value) {
    std::vector<double> values(std::from_range, std::views::transform(members, value));
    return compute_median(std::move(values));
  };
  std::size_t previous = members.back();
  const double slope = compute_member_median([&](std::size_t i) {
    const std::size_t other = std::exchange(previous, i);
    return (response(i) - response(other)) / (at.point[i] - at.point[other]);
  });
  const double location =
      compute_member_median([&](std::size_t i) { return at.point[i] - response(i) / slope; });
  std::erase_if(members, [&](std::size_t i) {
    return !(std::abs(slope * (at.point[i] - location) / response(i) - 1) < 1e-4);
  });
  const double ratio = compute_member_median(
      [&](std::size_t i) { return (at.gradient[i] - below.gradient[i]) / response(i); });
  const double exponent = std::log(ratio) / (2 * kStep);
  if (members.size() < kMinMemberCount || !std::isnormal(exponent)) return std::nullopt;
  return Group{.scale = scale, .exponent = exponent, .members = std::move(members)};
}

/// As the scale tends to 0, the likelihood no longer depends on the members, and only their prior's gradient
/// remains.
std::optional<Group> probe_non_centred(std::size_t scale, const Position& at, Objective& objective) {
  const Position at_zero_scale = evaluate_shifted(at, scale, -30, objective);
  if (!at_zero_scale.is_finite()) return std::nullopt;
  Group group{.scale = scale, .exponent = -1, .centred = false, .members = {}};
  for (std::size_t i = 0; i < at.point.size(); ++i) {
    const auto has_prior_gradient = [&](const Position& p) {
      return std::abs(p.gradient[i] + p.point[i]) < 1e-6;
    };
    if (i != scale && has_prior_gradient(at_zero_scale) && !has_prior_gradient(at))
      group.members.push_back(i);
  }
  return group.members.size() >= kMinMemberCount ? std::optional(group) : std::nullopt;
}

/// Tries the move on the quarter of the draws with the smallest scale. Each parameterization is well
/// conditioned where the other has a funnel: a centred group whose effects the data determine rejects the
/// move, and a non-centred one whose effects they do not determine has a scale that varies too much for the
/// move to matter.
bool is_move_effective(const Group& group, Window draws, Objective& objective, Rng& rng) {
  const double scale_sd = compute_draw_sd(draws, [&](const Position& p) { return p.point[group.scale]; });
  if (!group.centred && scale_sd > 2 * get_conditional_log_scale_sd(group)) return false;
  std::ranges::sort(draws, {}, [&](const Position* p) { return group.exponent * p->point[group.scale]; });
  Position proposal = *draws.front();
  double acceptance_sum = 0;
  for (std::size_t trial = 0; trial < kTrialCount; ++trial) {
    Position position = *draws[trial * draws.size() / (4 * kTrialCount)];
    acceptance_sum += rescale_group(group, objective, rng, position, proposal);
  }
  return acceptance_sum > kMinAcceptanceRate * kTrialCount;
}

}  // namespace

double rescale_group(const Group& group, Objective& objective, Rng& rng, Position& position,
                     Position& proposal) {
  const auto count = static_cast<double>(group.members.size());
  const double u = 2 * uniform(rng) - 1;
  // Symmetric, and bounded away from 0.
  const double log_factor =
      (u + std::copysign(0.5, u)) * (group.centred ? 0.6 : 2 * get_conditional_log_scale_sd(group));
  const double factor = std::exp(log_factor);
  double mean = 0;
  if (group.centred) {
    for (const std::size_t i : group.members) mean += position.point[i] / count;
  }

  proposal.point = position.point;
  proposal.point[group.scale] += log_factor / group.exponent;
  for (const std::size_t i : group.members) proposal.point[i] = mean + factor * (position.point[i] - mean);
  objective.evaluate(proposal);
  if (!proposal.is_finite()) return 0;

  const double log_jacobian =
      (group.centred ? count - 1 : count) * log_factor;  // Centred: the mean is fixed.
  const double acceptance =
      std::min(std::exp(proposal.log_density - position.log_density + log_jacobian), 1.0);
  if (uniform(rng) < acceptance) std::swap(position, proposal);
  return acceptance;
}

std::vector<Group> find_groups(std::span<const Window> windows, Objective& objective, Rng& rng) {
  Window draws;
  for (const Window& window : windows) draws.append_range(window);
  std::vector<Group> groups;
  if (draws.size() < kTrialCount || draws.front()->point.size() <= kMinMemberCount) return groups;
  for (const std::size_t scale : find_candidate_scales(draws)) {
    std::optional<Group> group = probe_centred(scale, *draws.back(), objective);
    if (!group) group = probe_non_centred(scale, *draws.back(), objective);
    if (group && is_move_effective(*group, draws, objective, rng)) groups.push_back(std::move(*group));
  }
  return groups;
}

}  // namespace ppc::mcmc
