#include "runtime/transform/low_rank_map.h"

#include <algorithm>
#include <cmath>

#include "runtime/transform/short_vectors.h"

namespace ppc::transform {

LowRankMap::LowRankMap(int size, int rank)
    : vectors(rank + 1, std::vector<double>(size)), vector_adjoints(vectors), roots_(rank), image_(size) {}

void LowRankMap::contract(std::size_t k, std::span<double> values) const {
  add_scaled(values, -compute_dot(vectors[k], values) / (roots_[k] * (roots_[k] + 1)), vectors[k]);
}

void LowRankMap::expand(std::size_t k, std::span<double> values) const {
  add_scaled(values, compute_dot(vectors[k], values) / (roots_[k] + 1), vectors[k]);
}

double LowRankMap::factor() {
  double log_determinant = 0;
  for (std::size_t k = 0; k < roots_.size(); ++k) {
    roots_[k] = std::sqrt(1 + compute_dot(vectors[k], vectors[k]));
    log_determinant -= std::log(roots_[k]);
    for (std::size_t m = k + 1; m < vectors.size(); ++m) contract(k, vectors[m]);
  }
  return log_determinant;
}

void LowRankMap::apply(std::span<double> values) {
  add_scaled(values, 1, vectors.back());
  for (std::size_t k = roots_.size(); k-- > 0;) contract(k, values);
  std::ranges::copy(values, image_.begin());
}

void LowRankMap::invert(std::span<double> values) const {
  for (std::size_t k = 0; k < roots_.size(); ++k) expand(k, values);
  add_scaled(values, -1, vectors.back());
}

void LowRankMap::pull_back_contraction(std::size_t k, std::span<double> values, std::span<double> adjoints) {
  const std::vector<double>& axis = vectors[k];
  const double root = roots_[k];
  const double weight = 1 / (root * (root + 1));
  expand(k, values);
  const double value_dot = compute_dot(axis, values);
  const double adjoint_dot = compute_dot(axis, adjoints);
  add_scaled(vector_adjoints[k], -weight * value_dot, adjoints);
  add_scaled(vector_adjoints[k], -weight * adjoint_dot, values);
  add_scaled(vector_adjoints[k], weight * weight * (2 + 1 / root) * value_dot * adjoint_dot, axis);
  add_scaled(adjoints, -weight * adjoint_dot, axis);
}

void LowRankMap::pull_back(std::span<double> adjoints) {
  for (std::size_t k = 0; k < roots_.size(); ++k) {
    std::ranges::fill(vector_adjoints[k], 0);
    add_scaled(vector_adjoints[k], -1 / (roots_[k] * roots_[k]), vectors[k]);
    pull_back_contraction(k, image_, adjoints);
  }
  vector_adjoints.back().assign_range(adjoints);
  for (std::size_t k = roots_.size(); k-- > 0;) {
    for (std::size_t m = k + 1; m < vectors.size(); ++m)
      pull_back_contraction(k, vectors[m], vector_adjoints[m]);
  }
}

}  // namespace ppc::transform
