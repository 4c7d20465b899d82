#include "compiler/factors/expand_squares.h"

#include <cmath>
#include <map>

#include "compiler/factors/log_weight.h"

namespace ppc::factors {
namespace {

using ir::Op;

constexpr double kMinExpandedStateCount = 16;
/// The largest part of a scaled residual. Its square has a rounding error of a few times 1e-9.
constexpr double kMaxPartMagnitude = 4096;

/// The product of `scale` and `sum`.
struct Residual {
  Scalar scale;
  LogWeight sum;
};

std::optional<Residual> match_square(Scalar term, Circuit& circuit) {
  if (!circuit.is_operation(term, Op::Mul) || circuit.get_operand(term, 0) != circuit.get_operand(term, 1))
    return std::nullopt;
  Scalar sum = circuit.get_operand(term, 0);
  Scalar scale = make_real(1);
  if (circuit.is_operation(sum, Op::Mul)) {
    const std::size_t side = circuit.depends_on_state(circuit.get_operand(sum, 0)) ? 1 : 0;
    scale = circuit.get_operand(sum, side);
    sum = circuit.get_operand(sum, 1 - side);
  }
  if (circuit.depends_on_state(scale)) return std::nullopt;
  return Residual{scale, expand_sum(circuit, sum)};
}

}  // namespace

std::vector<Scalar> expand_squares(std::vector<WeightedTerm>& terms, Circuit& circuit, Tabulator& tabulator) {
  std::map<NodeId, double> coefficients;
  std::map<NodeId, double> largest_coefficients;
  std::erase_if(terms, [&](const WeightedTerm& term) {
    const Scope scope = tabulator.get_scope(term.value);
    if (scope.variables.size() < 2 || scope.state_count < kMinExpandedStateCount) return false;
    const std::optional<Residual> residual = match_square(term.value, circuit);
    if (!residual || residual->scale.is_constant() || !std::isfinite(residual->sum.constant)) return false;
    std::vector<LogWeight::Term> parts{{residual->scale.node, residual->sum.constant}};
    for (const auto& [node, coefficient] : residual->sum.terms) {
      const Scalar part = circuit.get_value(node);
      if (tabulator.get_scope(part).variables.size() > 1) return false;
      parts.push_back({circuit.apply(Op::Mul, {part, residual->scale}).node, coefficient});
    }
    if (static_cast<double>(parts.size() * parts.size()) > 2 * scope.state_count) return false;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      double& largest = largest_coefficients[parts[i].node];
      largest = std::max(largest, std::abs(parts[i].coefficient));
      for (std::size_t j = 0; j <= i; ++j) {
        const Scalar product =
            circuit.apply(Op::Mul, {circuit.get_value(parts[i].node), circuit.get_value(parts[j].node)});
        coefficients[product.node] +=
            (i == j ? 1 : 2) * term.coefficient * parts[i].coefficient * parts[j].coefficient;
      }
    }
    return true;
  });
  for (const auto& [node, coefficient] : coefficients) {
    if (coefficient != 0) terms.push_back({circuit.get_value(node), coefficient});
  }
  std::vector<Scalar> conditions;
  for (const auto& [node, largest] : largest_coefficients) {
    const double bound = std::exp2(std::floor(std::log2(kMaxPartMagnitude / largest)));
    conditions.push_back(
        circuit.apply(Op::Lt, {circuit.apply(Op::Abs, {circuit.get_value(node)}), make_real(bound)}));
  }
  return conditions;
}

}  // namespace ppc::factors
