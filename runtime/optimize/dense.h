#pragma once
#include <Eigen/Core>
#include <span>
#include <vector>

#include "runtime/mcmc/vector.h"

/// Conversions to Eigen types.
namespace ppc::optimization {

inline auto as_eigen(const mcmc::Vector& v) { return Eigen::VectorXd::Map(v.begin(), std::ssize(v)); }

/// Returns the square matrix of the linear operator `apply(direction, product)`.
Eigen::MatrixXd build_dense_matrix(Eigen::Index size, const auto& apply) {
  Eigen::MatrixXd matrix(size, size);
  std::vector<double> direction(size);
  for (Eigen::Index j = 0; j < size; ++j) {
    direction[j] = 1;
    apply(direction, std::span(matrix.col(j).data(), direction.size()));
    direction[j] = 0;
  }
  return matrix;
}

}  // namespace ppc::optimization
