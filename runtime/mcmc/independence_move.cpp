#include "runtime/mcmc/independence_move.h"

#include <Eigen/Cholesky>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <ranges>

#include "runtime/mcmc/history.h"
#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {
namespace {

constexpr int kDegreesOfFreedom = 5;

/// Returns the product of the standard deviations of a coordinate and of its gradient. That is 1 for an
/// independent normal, and larger for a coordinate that a constant metric serves worse.
double measure_non_normality(const Window& draws, std::size_t coordinate) {
  const auto compute_sd = [&](Vector Position::* field) {
    const auto get_value = [&](const Position* draw) { return (draw->*field)[coordinate]; };
    return compute_moments(std::vector(std::from_range, std::views::transform(draws, get_value))).sd;
  };
  return compute_sd(&Position::point) * compute_sd(&Position::gradient);
}

}  // namespace

void IndependenceMove::fit(std::span<const std::span<const double>> points) {
  const auto size = std::ssize(coordinates);
  Eigen::MatrixXd columns(size, std::ssize(points));
  for (Eigen::Index k = 0; k < columns.cols(); ++k) {
    for (Eigen::Index i = 0; i < size; ++i) columns(i, k) = points[k][coordinates[i]];
  }
  const Eigen::VectorXd center = columns.rowwise().mean();
  columns.colwise() -= center;
  const Eigen::LLT<Eigen::MatrixXd> cholesky(columns.lazyProduct(columns.transpose()) / columns.cols());
  const Eigen::MatrixXd lower = cholesky.matrixL();
  mean.assign_range(center);
  factor.assign_range(lower.reshaped());
  if (cholesky.info() != Eigen::Success || !lower.allFinite()) *this = {};
}

double IndependenceMove::apply(Objective& objective, Rng& rng, Position& position, Position& proposal) const {
  const auto size = std::ssize(coordinates);
  const auto lower = Eigen::MatrixXd::Map(factor.data(), size, size);
  boost::random::normal_distribution<double> normal;
  double chi_squared = 0;
  for (int i = 0; i < kDegreesOfFreedom; ++i) chi_squared += std::pow(normal(rng), 2);
  Eigen::VectorXd proposed(size);  // This and `current` are standardized.
  Eigen::VectorXd current(size);
  proposal.point = position.point;
  for (Eigen::Index i = 0; i < size; ++i) {
    const auto row = lower.row(i);
    proposed[i] = normal(rng) * std::sqrt(kDegreesOfFreedom / chi_squared);
    proposal.point[coordinates[i]] = mean[i] + row.head(i + 1).dot(proposed.head(i + 1));
    current[i] = (position.point[coordinates[i]] - mean[i] - row.head(i).dot(current.head(i))) / row[i];
  }
  objective.evaluate(proposal);
  if (!proposal.is_finite()) return 0;

  const double log_proposal_ratio =
      0.5 * static_cast<double>(kDegreesOfFreedom + size) *
      std::log((kDegreesOfFreedom + proposed.squaredNorm()) / (kDegreesOfFreedom + current.squaredNorm()));
  const double acceptance =
      std::min(std::exp(proposal.log_density - position.log_density + log_proposal_ratio), 1.0);
  if (uniform(rng) < acceptance) std::swap(position, proposal);
  return acceptance;
}

IndependenceMove find_independence_move(const Window& draws, std::vector<std::size_t> candidates,
                                        Objective& objective, Rng& rng) {
  constexpr std::size_t kMaxCoordinateCount = 8;
  constexpr std::size_t kProposalCount = 24;
  constexpr double kMinAcceptance = 0.3;
  if (draws.size() < kProposalCount) return {};
  std::vector<double> non_normalities(draws.front()->point.size());
  for (const std::size_t i : candidates) non_normalities[i] = measure_non_normality(draws, i);
  std::ranges::stable_sort(candidates, std::greater(), [&](std::size_t i) { return non_normalities[i]; });
  candidates.resize(std::min(candidates.size(), kMaxCoordinateCount));

  const std::vector<std::span<const double>> points(std::from_range,
                                                    std::views::transform(draws, &Position::point));
  IndependenceMove best;
  Position proposal = *draws.front();
  const auto try_coordinates = [&](std::vector<std::size_t> coordinates) {
    IndependenceMove move{.coordinates = std::move(coordinates)};
    move.fit(points);
    double acceptance_sum = 0;
    for (std::size_t k = 0; k < kProposalCount && !move.coordinates.empty(); ++k) {
      Position position = *draws[k * draws.size() / kProposalCount];
      acceptance_sum += move.apply(objective, rng, position, proposal);
    }
    const bool is_effective = acceptance_sum > kMinAcceptance * kProposalCount;
    if (is_effective) best = std::move(move);
    return is_effective;
  };
  if (try_coordinates(candidates)) return best;
  for (const std::size_t candidate : candidates) {
    std::vector coordinates = best.coordinates;
    coordinates.push_back(candidate);
    try_coordinates(std::move(coordinates));
  }
  return best;
}

}  // namespace ppc::mcmc
