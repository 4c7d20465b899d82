#include "compiler/factors/log_weight.h"

#include <algorithm>
#include <cmath>

namespace ppc::factors {

double LogWeight::get_coefficient(NodeId node) const {
  const auto found = std::ranges::lower_bound(terms, node, {}, &Term::node);
  return found != terms.end() && found->node == node ? found->coefficient : 0;
}

LogWeight make_weight(Scalar value, double coefficient) {
  if (!value.is_constant()) return {.terms = {{value.node, coefficient}}};
  const double constant = value.get_real() * coefficient;
  return std::isnan(constant) ? make_impossible_weight() : LogWeight{constant};
}

LogWeight add_weights(const LogWeight& a, const LogWeight& b, double coefficient) {
  LogWeight sum{a.constant + b.constant * coefficient, std::max(a.failure, b.failure)};
  if (sum.is_impossible() || std::isnan(sum.constant)) return make_impossible_weight();
  const auto* left = a.terms.data();
  const auto* const left_end = left + a.terms.size();
  for (LogWeight::Term term : b.terms) {
    while (left != left_end && left->node < term.node) sum.terms.push_back(*left++);
    term.coefficient *= coefficient;
    if (left != left_end && left->node == term.node) term.coefficient += (left++)->coefficient;
    if (term.coefficient != 0) sum.terms.push_back(term);
  }
  sum.terms.insert(sum.terms.end(), left, left_end);
  return sum;
}

LogWeight expand_sum(const Circuit& circuit, Scalar value, double coefficient) {
  LogWeight sum;
  int budget = 128;
  const auto add = [&](this auto& self, Scalar summand, double scale) -> void {
    if (summand.is_constant() || --budget < 0 || !for_each_summand(circuit, summand, scale, self))
      sum = add_weights(sum, make_weight(summand, scale));
  };
  add(value, coefficient);
  return sum;
}

LogWeight extract_common_weight(std::span<LogWeight* const> weights) {
  LogWeight common{std::ranges::max(weights, {}, &LogWeight::constant)->constant};
  if (!std::isfinite(common.constant)) common.constant = 0;
  for (const LogWeight::Term& term : weights[0]->terms) {
    const auto has_term = [&](const LogWeight* other) {
      return other->get_coefficient(term.node) == term.coefficient;
    };
    if (std::ranges::all_of(weights, has_term)) common.terms.push_back(term);
  }
  for (LogWeight* weight : weights) *weight = add_weights(*weight, common, -1);
  return common;
}

Scalar evaluate_weight(Circuit& circuit, const LogWeight& weight) {
  // The order by operation does not depend on which row first made a shared node, so rows get equal code.
  auto terms = weight.terms;
  std::ranges::sort(terms, {}, [&](const LogWeight::Term& term) {
    const Operator& function = circuit.get_operator(term.node);
    return std::tuple(function.kind, function.op, term.node);
  });
  std::vector<double> coefficients;
  std::vector<Scalar> values;
  for (const LogWeight::Term& term : terms) {
    coefficients.push_back(term.coefficient);
    values.push_back(circuit.get_value(term.node));
  }
  return circuit.create_sum(weight.constant, std::move(coefficients), std::move(values));
}

}  // namespace ppc::factors
