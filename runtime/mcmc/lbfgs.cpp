#include "runtime/mcmc/lbfgs.h"

#include <cmath>
#include <numeric>

namespace ppc::mcmc {

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

Vector add_scaled(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

LbfgsInverseHessian::LbfgsInverseHessian(std::size_t dimension, std::size_t history_size)
    : history_size_(history_size), diagonal_(dimension) {
  std::ranges::fill(diagonal_, 1);
}

void LbfgsInverseHessian::update(const Position& from, const Position& to) {
  Pair pair{add_scaled(to.point, -1, from.point), add_scaled(from.gradient, -1, to.gradient)};
  pair.product = dot(pair.step, pair.gradient_change);
  if (!std::isnormal(pair.product) || pair.product < 0) return;

  // The diagonal of a BFGS update of the rescaled diagonal (Gilbert and Lemaréchal, 1989).
  double change_norm = 0;
  double step_norm = 0;
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    change_norm += pair.gradient_change[i] * pair.gradient_change[i] * diagonal_[i];
    step_norm += pair.step[i] * pair.step[i] / diagonal_[i];
  }
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    const double unexplored = std::max(0.0, 1 - pair.step[i] * pair.step[i] / diagonal_[i] / step_norm);
    const double updated = pair.product / (change_norm / diagonal_[i] * unexplored +
                                           pair.gradient_change[i] * pair.gradient_change[i]);
    if (std::isnormal(updated)) diagonal_[i] = updated;
  }
  pairs_.push_back(std::move(pair));
  if (pairs_.size() > history_size_) pairs_.pop_front();
}

Vector LbfgsInverseHessian::multiply(Vector v) const {
  std::vector<double> weights(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    weights[k] = dot(pairs_[k].step, v) / pairs_[k].product;
    v = add_scaled(std::move(v), -weights[k], pairs_[k].gradient_change);
  }
  for (std::size_t i = 0; i < v.size(); ++i) v[i] *= diagonal_[i];
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    const double factor = weights[k] - dot(pairs_[k].gradient_change, v) / pairs_[k].product;
    v = add_scaled(std::move(v), factor, pairs_[k].step);
  }
  return v;
}

}  // namespace ppc::mcmc
