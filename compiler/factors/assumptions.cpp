#include "compiler/factors/assumptions.h"

#include "compiler/factors/log_weight.h"

namespace ppc::factors {
namespace {

/// Returns `x` for `x == x`, `x < inf` or `abs(x) < inf`.
std::optional<Scalar> match_finiteness_test(const Circuit& circuit, Scalar condition) {
  const bool is_equality = circuit.is_operation(condition, ir::Op::Eq);
  if (!is_equality && !circuit.is_operation(condition, ir::Op::Lt)) return std::nullopt;
  const Scalar x = circuit.get_operand(condition, 0);
  if (x.type != ir::Type::Real ||
      circuit.get_operand(condition, 1) != (is_equality ? x : make_real(ir::Range{}.hi)))
    return std::nullopt;
  return circuit.is_operation(x, ir::Op::Abs) ? circuit.get_operand(x, 0) : x;
}

}  // namespace

Scalars Assumptions::strengthen(Scalar condition) {
  constexpr double kMaxTermMagnitude = 1e250;
  const std::optional<Scalar> tested = match_finiteness_test(circuit_, condition);
  if (!tested) return {condition};
  const LogWeight sum = expand_sum(circuit_, *tested);
  // A single term may be infinite by design, and a test for NaN accepts that.
  if (sum.terms.size() < 2 || !(std::abs(sum.constant) < kMaxTermMagnitude)) return {condition};
  Scalars bounds;
  for (const LogWeight::Term& term : sum.terms) {
    if (!bounded_.insert(term.node).second) continue;
    bounds.push_back(circuit_.apply(ir::Op::Lt, {circuit_.apply(ir::Op::Abs, {circuit_.get_value(term.node)}),
                                                 make_real(kMaxTermMagnitude)}));
  }
  return bounds;
}

std::vector<Scalar> Assumptions::select(std::span<const NodeId> roots) const {
  std::vector<bool> is_live(circuit_.size());
  for (const NodeId root : roots) mark_subgraph(circuit_, root, is_live);
  std::vector<Scalar> conditions;
  for (const auto& [condition, subject] : entries_) {
    if (subject == kNoNode || is_live[subject]) conditions.push_back(condition);
  }
  return conditions;
}

}  // namespace ppc::factors
