#pragma once
#include <deque>

#include "runtime/mcmc/state.h"

namespace ppc::mcmc {

[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);
[[nodiscard]] Vector add_scaled(Vector a, double factor, const Vector& b);

/// The L-BFGS estimate of the inverse of the negated Hessian: a diagonal, with updates from the last
/// `history_size` steps.
class LbfgsInverseHessian {
 public:
  struct Pair {
    Vector step;
    Vector gradient_change;  ///< The decrease in the gradient.
    double product = 0;
  };

  LbfgsInverseHessian(std::size_t dimension, std::size_t history_size);

  /// Ignores a step along which the log density is not concave.
  void update(const Position& from, const Position& to);
  [[nodiscard]] Vector multiply(Vector v) const;

  [[nodiscard]] const Vector& diagonal() const { return diagonal_; }
  [[nodiscard]] const std::deque<Pair>& pairs() const { return pairs_; }

 private:
  std::size_t history_size_;
  Vector diagonal_;
  std::deque<Pair> pairs_;
};

}  // namespace ppc::mcmc
