#include "runtime/mcmc/exchange_move.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {
namespace {

using Candidate = ExchangeMove::Candidate;

/// Returns a measure of the size of a coefficient, which a swap carries to the other candidate.
double measure_coefficient(const Candidate& candidate, const Position& position) {
  double log_scale = 0;
  for (const int i : candidate.coordinates | std::views::drop(1)) log_scale += position.point[i];
  return std::abs(position.point[candidate.coordinates.front()]) * std::exp(std::min(log_scale, 100.0));
}

/// Returns an index with a probability proportional to `weights`.
std::size_t draw_weighted_index(const std::vector<double>& weights, Rng& rng) {
  double remainder = uniform(rng) * std::reduce(weights.begin(), weights.end());
  std::size_t index = 0;
  for (; index + 1 < weights.size() && remainder >= weights[index]; ++index) remainder -= weights[index];
  return index;
}

/// Sets `proposal` to `position` with `a` and `b` swapped, and returns the log of the ratio of their
/// densities.
double evaluate_swap(const Candidate& a, const Candidate& b, Objective& objective, const Position& position,
                     Position& proposal) {
  proposal.point = position.point;
  for (const auto [i, j] : std::views::zip(a.coordinates, b.coordinates))
    std::swap(proposal.point[i], proposal.point[j]);
  for (const Candidate* candidate : {&a, &b})
    proposal.point[candidate->coordinates.front()] *= a.sign * b.sign;
  objective.evaluate(proposal);
  return proposal.is_finite() ? proposal.log_density - position.log_density : -INFINITY;
}

/// Returns the groups with the steepest gradients where all coefficients are 0 and their scales are equal.
std::vector<Candidate> screen_candidates(Position position, std::span<const std::vector<int>> groups,
                                         Objective& objective) {
  constexpr std::size_t kMaxCandidateCount = 64;
  for (const int i : std::views::join(groups)) position.point[i] = 0;
  objective.evaluate(position);
  if (!position.is_finite()) return {};
  std::vector<Candidate> candidates;
  for (const std::vector<int>& group : groups) {
    const double gradient = position.gradient[group.front()];
    candidates.push_back({group, std::copysign(1.0, gradient), std::abs(gradient)});
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
  candidates.resize(std::min(candidates.size(), kMaxCandidateCount));
  return candidates;
}

}  // namespace

void ExchangeMove::apply(Objective& objective, Rng& rng, Position& position, Position& proposal) const {
  std::vector<double> weights;
  weights.reserve(candidates.size());
  for (const Candidate& candidate : candidates) weights.push_back(measure_coefficient(candidate, position));
  const std::size_t source = draw_weighted_index(weights, rng);
  std::ranges::transform(candidates, weights.begin(), &Candidate::weight);
  const double total = std::reduce(weights.begin(), weights.end());
  weights[source] = 0;
  const Candidate& a = candidates[source];
  const Candidate& b = candidates[draw_weighted_index(weights, rng)];
  // The reverse move selects the same coefficient, now at `b`, with the same probability.
  const double proposal_ratio = a.weight * (total - a.weight) / (b.weight * (total - b.weight));
  if (uniform(rng) < proposal_ratio * std::exp(evaluate_swap(a, b, objective, position, proposal)))
    std::swap(position, proposal);
}

ExchangeMove find_exchange_move(const Window& draws, std::span<const std::vector<int>> groups,
                                Objective& objective) {
  constexpr std::size_t kDrawCount = 32;
  constexpr double kMinMovedFraction = 0.05;
  if (groups.empty() || draws.size() < kDrawCount) return {};
  std::vector<Candidate> candidates = screen_candidates(*draws.back(), groups, objective);
  if (candidates.size() < 2) return {};

  // Each draw gives the conditional distribution of the location of its largest coefficient.
  std::vector<double> masses(candidates.size());
  double moved_mass = 0;
  Position proposal = *draws.back();
  for (std::size_t k = 0; k < kDrawCount; ++k) {
    const Position& draw = *draws[k * draws.size() / kDrawCount];
    const Candidate& source = *std::ranges::max_element(
        candidates, {}, [&](const Candidate& c) { return measure_coefficient(c, draw); });
    std::vector<double> ratios;
    ratios.reserve(candidates.size());
    for (const Candidate& candidate : candidates)
      ratios.push_back(
          std::exp(std::min(evaluate_swap(source, candidate, objective, draw, proposal), 100.0)));
    const double total = std::reduce(ratios.begin(), ratios.end());
    for (std::size_t i = 0; i < masses.size(); ++i) masses[i] += ratios[i] / total;
    moved_mass += 1 - 1 / total;
  }
  if (!(moved_mass > kMinMovedFraction * kDrawCount)) return {};
  // The root and the offset hedge against the error of so few draws.
  for (auto [candidate, mass] : std::views::zip(candidates, masses))
    candidate.weight = std::sqrt(mass) + 0.02;
  return {std::move(candidates)};
}

}  // namespace ppc::mcmc
