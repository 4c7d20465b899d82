#include "compiler/analysis/expression_graph.h"

#include <bit>

#include "compiler/ir/evaluate.h"
#include "stdlib/kernels/call_primitive.h"

namespace ppc::analysis {
namespace {

using ir::Op;

double evaluate_expression(const Expression& e, std::span<const double> point,
                           std::span<const double> values) {
  const std::array x{values[e.operands[0]], values[e.operands[1]], values[e.operands[2]]};
  switch (e.op) {
    case Op::Constant: return e.immediate;
    case Op::Param: return point[static_cast<std::size_t>(e.immediate)];
    case Op::Primitive: return abi::call_primitive(e.primitive->address, e.primitive->arity, x.data(), 1);
    case Op::Derived: return x[0];
    case Op::Select: return x[0] != 0 ? x[1] : x[2];
    case Op::And: return std::min(x[0], x[1]);
    case Op::Or: return std::max(x[0], x[1]);
    case Op::Not: return 1 - x[0];
    default:
      if (const std::optional<double> result = ir::evaluate_real(e.op, x[0], x[1])) return *result;
      return ir::evaluate_comparison(e.op, x[0], x[1]) ? 1 : 0;
  }
}

std::array<double, 3> compute_partials(const Expression& e, double result, std::span<const double> values) {
  const double x = values[e.operands[0]];
  const double y = values[e.operands[1]];
  switch (e.op) {
    case Op::Add: return {1, 1};
    case Op::Mul: return {y, x};
    case Op::Div: return {1 / y, -result / y};
    case Op::Derived: return {e.immediate, values[e.operands[2]]};
    case Op::Select: return {0, x, 1 - x};
    default: return {differentiate_unary(e.op, x, result).first};
  }
}

}  // namespace

UnaryDerivatives differentiate_unary(Op op, double x, double result) {
  switch (op) {
    case Op::Neg: return {-1, 0};
    case Op::Abs: return {std::copysign(1.0, x), 0};
    case Op::Sqrt: return {0.5 / result, -0.25 / (x * result)};
    case Op::Exp: return {result, result};
    case Op::Log: return {1 / x, -1 / (x * x)};
    case Op::Log1p: return {1 / (1 + x), -1 / ((1 + x) * (1 + x))};
    default: return {};
  }
}

void ExpressionProgram::evaluate(std::span<const double> point, std::span<double> values) const {
  for (std::size_t i = 0; i < size(); ++i) values[i] = evaluate_expression(expressions_[i], point, values);
}

void ExpressionProgram::add_gradient(std::span<const double> values, std::span<double> adjoints,
                                     std::span<double> gradient) const {
  for (std::size_t i = size(); i-- > 0;) {
    const Expression& e = expressions_[i];
    const double adjoint = adjoints[i];
    if (adjoint == 0 || e.op == Op::Constant) continue;
    if (e.op == Op::Param) {
      gradient[static_cast<std::size_t>(e.immediate)] += adjoint;
      continue;
    }
    const std::array partials = compute_partials(e, values[i], values);
    for (std::size_t k = 0; k < partials.size(); ++k) {
      if (partials[k] != 0 && std::isfinite(partials[k])) adjoints[e.operands[k]] += adjoint * partials[k];
    }
  }
}

ExpressionProgram ExpressionProgram::extract(std::span<Node* const> roots) const {
  std::vector<bool> is_live(size());
  for (const Node* root : roots) is_live[*root] = true;
  for (std::size_t i = size(); i-- > 0;) {
    if (!is_live[i]) continue;
    for (const Node operand : expressions_[i].operands) is_live[operand] = true;
  }
  ExpressionProgram program;
  std::vector<Node> new_nodes(size(), kOne);
  for (std::size_t i = 1; i < size(); ++i) {
    if (!is_live[i]) continue;
    new_nodes[i] = program.size();
    for (Node& operand : program.expressions_.emplace_back(expressions_[i]).operands)
      operand = new_nodes[operand];
  }
  for (Node* root : roots) *root = new_nodes[*root];
  return program;
}

std::vector<std::size_t> ExpressionProgram::get_coordinates() const {
  std::vector<std::size_t> coordinates;
  for (const Expression& e : expressions_) {
    if (e.op == Op::Param) coordinates.push_back(static_cast<std::size_t>(e.immediate));
  }
  return coordinates;
}

void ExpressionGraph::set_point(std::span<const double> point) {
  point_ = point;
  evaluate(point, values_);
}

Node ExpressionGraph::add(const Expression& expression) {
  const auto [entry, is_new] = nodes_.try_emplace(expression, size());
  if (is_new) {
    expressions_.push_back(expression);
    values_.push_back(evaluate_expression(expression, point_, values_));
  }
  return entry->second;
}

std::size_t ExpressionGraph::Hash::operator()(const Expression& e) const {
  std::size_t hash = std::bit_cast<std::size_t>(e.immediate + 0.0) + std::to_underlying(e.op);
  for (const Node operand : e.operands) hash = std::rotl(hash, 21) * 0x9E3779B97F4A7C15U + operand;
  return hash;
}

}  // namespace ppc::analysis
