// The logarithm of a state's weight, as a linear combination of nodes. Equal nodes merge, which gives
// sufficient statistics, and what all states share can leave a sum over states.
#pragma once
#include "compiler/factors/circuit.h"

namespace ppc::factors {

struct LogWeight {
  struct Term {
    NodeId node = kNoNode;
    double coefficient = 0;

    bool operator==(const Term&) const = default;
  };
  static constexpr int kNoFailure = -1;

  double constant = 0;
  int failure = kNoFailure;    ///< The index of an event that is a fatal error in this state.
  SmallVector<Term, 3> terms;  ///< By increasing node, and none with a zero coefficient.

  bool operator==(const LogWeight&) const = default;
  /// Whether the weight is zero for all values of the real parameters. It is then no error, and has no terms.
  [[nodiscard]] bool is_impossible() const { return constant == -std::numeric_limits<double>::infinity(); }
  [[nodiscard]] double get_coefficient(NodeId node) const;
};

[[nodiscard]] inline LogWeight make_impossible_weight() { return {-std::numeric_limits<double>::infinity()}; }
[[nodiscard]] LogWeight make_weight(Scalar value, double coefficient = 1);

/// Returns a + b * coefficient. A constant NaN counts as impossible, as it would reject a point.
[[nodiscard]] LogWeight add_weights(const LogWeight& a, const LogWeight& b, double coefficient = 1);

/// A larger coefficient is not distributed over a sum, whose terms may cancel.
inline constexpr double kMaxDistributedCoefficient = 1 << 20;

/// If `value` is a sum, a negation or a product with a constant, calls `add(operand, coefficient)` for each
/// of its terms, and returns true.
bool for_each_summand(const Circuit& circuit, Scalar value, double coefficient, auto&& add) {
  using enum ir::Op;
  const ir::Op op = circuit.get_operator(value.node).op;
  if (op != Add && op != Sub && op != Neg && op != Mul && op != Div) return false;
  const Scalar x = circuit.get_operands(value.node).front();
  const Scalar y = circuit.get_operands(value.node).back();
  if (op == Mul || op == Div) {
    const double product = op == Mul ? coefficient * y.get_real() : coefficient / y.get_real();
    if (!y.is_constant() || !(std::abs(product) <= kMaxDistributedCoefficient)) return false;
    add(x, product);
    return true;
  }
  if (op != Neg) add(x, coefficient);
  add(y, op == Add ? coefficient : -coefficient);
  return true;
}

/// Returns `value` times `coefficient`, with a bounded number of its sums expanded.
[[nodiscard]] LogWeight expand_sum(const Circuit& circuit, Scalar value, double coefficient = 1);

/// Removes from `weights` their largest constant and the terms that they all have, and returns those.
/// The list must not be empty, and the weights must be possible.
[[nodiscard]] LogWeight extract_common_weight(std::span<LogWeight* const> weights);

/// Returns the value of `weight`, which must be possible.
[[nodiscard]] Scalar evaluate_weight(Circuit& circuit, const LogWeight& weight);

}  // namespace ppc::factors
