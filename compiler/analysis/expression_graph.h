#pragma once
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/ir/opcodes.h"
#include "support/kernel.h"

namespace ppc::analysis {

/// The index of an expression in an `ExpressionGraph`.
using Node = std::uint32_t;
inline constexpr Node kOne = 0;

/// A scalar operation on earlier nodes. A Bool is 0 or 1.
struct Expression {
  ir::Op op = ir::Op::Constant;
  /// Unused ones are `kOne`. Those of `Derived` are a value, an argument and the partial with respect to it.
  std::array<Node, 3> operands{};
  /// Constant: the value. Param: the index of the coordinate. Derived: the partial with respect to the value.
  double immediate = 0;
  const abi::Primitive* primitive = nullptr;

  bool operator==(const Expression&) const = default;
};

struct UnaryDerivatives {
  double first = 0;
  double second = 0;
};

/// Differentiates `result` = `op`(`x`), for `Neg`, `Abs`, `Sqrt`, `Exp`, `Log` or `Log1p`.
[[nodiscard]] UnaryDerivatives differentiate_unary(ir::Op op, double x, double result);

/// Straight-line code that computes scalar functions of a point.
class ExpressionProgram {
 public:
  [[nodiscard]] std::size_t size() const { return expressions_.size(); }
  /// Writes the value of every node.
  void evaluate(std::span<const double> point, std::span<double> values) const;
  /// Adds to `gradient` that of the sum of the nodes, weighted by `adjoints`, which it overwrites. A
  /// partial that is not finite, as that of a root at 0, counts as 0.
  void add_gradient(std::span<const double> values, std::span<double> adjoints,
                    std::span<double> gradient) const;
  /// Returns a copy with only what `roots` need, and renumbers them.
  [[nodiscard]] ExpressionProgram extract(std::span<Node* const> roots) const;
  /// Returns the coordinates that it reads.
  [[nodiscard]] std::vector<std::size_t> get_coordinates() const;

 protected:
  std::vector<Expression> expressions_{{.immediate = 1}};
};

/// A program under construction, in which equal expressions share a node. It tracks the nodes' values at
/// one point.
class ExpressionGraph : public ExpressionProgram {
 public:
  /// `point` must stay valid until the next call, or until the last node is added.
  void set_point(std::span<const double> point);
  [[nodiscard]] double get_value(Node node) const { return values_[node]; }

  Node add(const Expression& expression);
  Node add_constant(double value) { return value == 1 ? kOne : add({.immediate = value}); }
  Node add_reciprocal(Node node) { return node == kOne ? kOne : add({ir::Op::Div, {kOne, node}}); }
  Node add_product(Node a, Node b) {
    if (a == kOne || b == kOne) return a == kOne ? b : a;
    return add({ir::Op::Mul, {std::min(a, b), std::max(a, b)}});
  }

 private:
  struct Hash {
    std::size_t operator()(const Expression& expression) const;
  };

  boost::unordered_flat_map<Expression, Node, Hash> nodes_;
  std::span<const double> point_;
  std::vector<double> values_{1};
};

}  // namespace ppc::analysis
