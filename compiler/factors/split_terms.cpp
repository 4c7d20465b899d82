#include "compiler/factors/split_terms.h"

#include <map>

#include "compiler/factors/log_weight.h"

namespace ppc::factors {
namespace {

using ir::Op;
using Addends = std::array<Scalar, 2>;

/// Applies the distributive law to a product, a quotient or a selection of a sum.
class Distributor {
 public:
  Distributor(Circuit& circuit, Tabulator& tabulator) : circuit_(circuit), tabulator_(tabulator) {}

  std::optional<Addends> split(Scalar value, int depth = 0) {
    constexpr int kMaxDepth = 6;
    constexpr double kMaxUnsplitStateCount = 4;
    const Scope scope = tabulator_.get_scope(value);
    if (depth > kMaxDepth || scope.state_count <= kMaxUnsplitStateCount || scope.variables.size() == 1)
      return std::nullopt;
    const Op op = circuit_.get_operator(value.node).op;
    const auto get = [&](std::size_t k) { return circuit_.get_operand(value, k); };
    const auto split_operand = [&](std::size_t k) { return split(get(k), depth + 1); };
    const auto transform = [](const std::optional<Addends>& sum, auto&& function) {
      return sum.transform([&](const Addends& x) { return Addends{function(x[0]), function(x[1])}; });
    };
    switch (op) {
      case Op::Add: return Addends{get(0), get(1)};
      case Op::Sub: return Addends{get(0), circuit_.apply(Op::Neg, {get(1)})};
      case Op::Neg:
      case Op::ToReal: return transform(split_operand(0), [&](Scalar x) { return circuit_.apply(op, {x}); });
      case Op::Div:
        if (value.type != ir::Type::Real) return std::nullopt;
        return transform(split_operand(0), [&](Scalar x) { return circuit_.apply(op, {x, get(1)}); });
      case Op::Mul: {
        // The square of a residual is not expanded, since its terms would cancel.
        const std::optional<Addends> left = split_operand(0);
        const std::optional<Addends> right = split_operand(1);
        if (left && right) return std::nullopt;
        return transform(left ? left : right,
                         [&](Scalar x) { return circuit_.apply(op, {x, get(left ? 1 : 0)}); });
      }
      case Op::Select: return split_selection(value, depth);
      default: return std::nullopt;
    }
  }

 private:
  std::optional<Addends> split_selection(Scalar selection, int depth) {
    const Scalar condition = circuit_.get_operand(selection, 0);
    const Scalar zero{.type = selection.type};
    const Addends sides{circuit_.get_operand(selection, 1), circuit_.get_operand(selection, 2)};
    const auto select = [&](Scalar x, Scalar y) { return circuit_.apply(Op::Select, {condition, x, y}); };
    if (const auto sum = split(sides[0], depth + 1))
      return Addends{select((*sum)[0], sides[1]), select((*sum)[1], zero)};
    if (const auto sum = split(sides[1], depth + 1))
      return Addends{select(sides[0], (*sum)[0]), select(zero, (*sum)[1])};
    return std::nullopt;
  }

  Circuit& circuit_;
  Tabulator& tabulator_;
};

}  // namespace

std::vector<WeightedTerm> split_terms(std::span<const Event> events, Circuit& circuit, Tabulator& tabulator) {
  std::vector<WeightedTerm> terms;
  // Users of a node come before it, so a shared sum is split once, with its total coefficient.
  std::map<NodeId, WeightedTerm, std::greater<>> pending;
  const auto add_term = [&](const WeightedTerm& term) {
    if (term.value.is_constant()) return terms.push_back(term);
    const auto [entry, is_new] = pending.try_emplace(term.value.node, term);
    if (!is_new) entry->second.coefficient += term.coefficient;
  };
  for (const Event& event : events) {
    if (event.value.type == ir::Type::Real) add_term({event.value, 1, event.inst->site});
  }
  Distributor distributor(circuit, tabulator);
  while (!pending.empty()) {
    const WeightedTerm term = pending.extract(pending.begin()).mapped();
    const auto add_summand = [&](Scalar value, double coefficient) {
      add_term({value, coefficient, term.site});
    };
    if (term.coefficient == 0 || for_each_summand(circuit, term.value, term.coefficient, add_summand))
      continue;
    if (const std::optional<Addends> addends = distributor.split(term.value)) {
      for (const Scalar addend : *addends) add_summand(addend, term.coefficient);
    } else {
      terms.push_back(term);
    }
  }
  std::ranges::reverse(terms);
  return terms;
}

}  // namespace ppc::factors
