#include "compiler/factors/tabulator.h"

#include <cmath>

namespace ppc::factors {

Scope Tabulator::get_scope(Scalar value) {
  if (!circuit_.depends_on_state(value)) return {};
  const auto is_done = [&](NodeId node) {
    return !circuit_.depends_on_state(circuit_.get_value(node)) || scopes_.contains(node);
  };
  visit_operands_first(circuit_, value.node, is_done, [&](NodeId node) {
    Scope scope;
    auto& variables = scope.variables;
    const Operator& function = circuit_.get_operator(node);
    if (function.kind == NodeKind::State) variables.push_back(static_cast<Variable>(function.index));
    for (const Scalar& operand : circuit_.get_operands(node)) {
      if (!circuit_.depends_on_state(operand)) continue;
      const Scope& inner = scopes_.at(operand.node);
      if (inner.is_too_wide()) scope.state_count = inner.state_count;
      variables.insert(variables.end(), inner.variables.begin(), inner.variables.end());
    }
    std::ranges::sort(variables);
    variables.erase(std::ranges::unique(variables).begin(), variables.end());
    for (const Variable variable : variables) scope.state_count *= domains_.count_states(variable);
    scopes_[node] = scope.is_too_wide() ? Scope{{}, scope.state_count} : std::move(scope);
  });
  return scopes_.at(value.node);
}

void Tabulator::require_narrow_scope(Scalar value, std::int64_t site) {
  if (!get_scope(value).is_too_wide()) return;
  TraceFailure error{TraceFailure::Cause::TableTooLarge, site};
  boost::unordered_flat_set<NodeId> visited;
  const auto is_done = [&](NodeId node) { return !scopes_.contains(node) || visited.contains(node); };
  visit_operands_first(circuit_, value.node, is_done, [&](NodeId node) {
    visited.insert(node);
    const Operator& function = circuit_.get_operator(node);
    if (function.kind == NodeKind::State) error.variables.push_back(static_cast<Variable>(function.index));
  });
  std::ranges::sort(error.variables);
  throw std::move(error);
}

const Tabulator::Table& Tabulator::tabulate(Scalar value) {
  if (!circuit_.depends_on_state(value)) return constant_table_ = {.leaf = value};
  if (cached_leaf_count_ > max_cached_leaf_count_) {
    tables_.clear();
    cached_leaf_count_ = 0;
  }
  const std::int64_t earlier_count = cached_leaf_count_;
  const auto is_done = [&](NodeId node) {
    return !circuit_.depends_on_state(circuit_.get_value(node)) || tables_.contains(node);
  };
  visit_operands_first(circuit_, value.node, is_done, [&](NodeId node) {
    circuit_.throw_if_cancelled();
    cached_leaf_count_ += tables_.emplace(node, compute_table(node)).first->second.count_leaves();
  });
  // The cache must hold several times what it takes to refill, or a recurrence would take quadratic time.
  max_cached_leaf_count_ = std::max(max_cached_leaf_count_, 4 * (cached_leaf_count_ - earlier_count));
  return tables_.at(value.node);
}

Tabulator::Table Tabulator::compute_table(NodeId node) {
  const Operator function = circuit_.get_operator(node);
  if (function.kind == NodeKind::State) {
    Table table{.variable = static_cast<Variable>(function.index)};
    const auto state_count = static_cast<std::int32_t>(domains_.count_states(table.variable));
    table.branches.reserve(state_count);
    for (std::int32_t state = 0; state < state_count; ++state)
      table.append_branch({.leaf = make_int(domains_.lower[table.variable] + state)}, state + 1);
    return table;
  }

  const std::span<const Scalar> original = circuit_.get_operands(node);
  Scalars operands(original.begin(), original.end());
  const auto is_variable = [&](Scalar x) {
    return !x.is_constant() && circuit_.get_operator(x.node).kind == NodeKind::State;
  };
  if (get_traits(function.op).is_comparison && std::ranges::any_of(operands, is_variable) &&
      std::ranges::any_of(operands, &Scalar::is_constant))
    return compare_variable(function, {operands.data(), operands.size()});

  TreeList<Scalar> tables;
  SmallVector<std::size_t, 8> indices;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!circuit_.depends_on_state(operands[k])) continue;
    tables.push_back(&tables_.at(operands[k].node));
    indices.push_back(k);
  }
  return combine_trees(std::move(tables), [&](const TreeList<Scalar>& leaves) {
    for (std::size_t k = 0; k < leaves.size(); ++k) operands[indices[k]] = leaves[k]->leaf;
    return circuit_.create(function, {operands.data(), operands.size()});
  });
}

/// Takes constant time, since the result can change only at the constant.
Tabulator::Table Tabulator::compare_variable(const Operator& comparison, std::span<const Scalar> operands) {
  const std::size_t side = operands[0].is_constant() ? 1 : 0;
  Table table{.variable = static_cast<Variable>(circuit_.get_operator(operands[side].node).index)};
  const std::int64_t lower = domains_.lower[table.variable];
  const std::int64_t upper = domains_.upper[table.variable];
  const std::int64_t pivot = std::clamp(operands[1 - side].bits, lower, upper);
  for (const std::int64_t last : {pivot - 1, pivot, upper}) {
    if (last < lower) continue;
    std::array arguments{operands[0], operands[1]};
    arguments[side] = make_int(last);
    table.append_branch({.leaf = circuit_.create(comparison, arguments)},
                        static_cast<std::int32_t>(last - lower + 1));
  }
  return std::move(table).collapse();
}

ir::Range Tabulator::get_range(Scalar value) const {
  if (!value.is_constant()) return ranges_.at(value.node);
  const double number = value.type == ir::Type::Real ? value.get_real() : static_cast<double>(value.bits);
  return std::isnan(number) ? ir::Range{} : ir::Range{number, number, false};
}

bool Tabulator::is_always_true(Scalar condition) {
  if (condition.is_constant()) return condition.equals(1);
  const auto is_done = [&](NodeId node) { return ranges_.contains(node); };
  visit_operands_first(circuit_, condition.node, is_done, [&](NodeId node) {
    const Operator& function = circuit_.get_operator(node);
    const std::span<const Scalar> operands = circuit_.get_operands(node);
    ir::Range range;
    if (function.kind == NodeKind::State) {
      range = {static_cast<double>(domains_.lower[function.index]),
               static_cast<double>(domains_.upper[function.index]), false};
    } else if (get_traits(function.op).is_comparison) {
      const ir::Range x = get_range(operands[0]);
      const ir::Range y = get_range(operands[1]);
      const bool is_ordered =
          function.op == ir::Op::Lt ? x.hi < y.lo : function.op == ir::Op::Le && x.hi <= y.lo;
      const bool is_nan_test = function.op == ir::Op::Eq && operands[0] == operands[1];
      range = {(is_ordered || is_nan_test) && !x.maybe_nan && !y.maybe_nan ? 1.0 : 0.0, 1, false};
    } else if (function.kind == NodeKind::Operation) {
      std::vector<ir::Inst> arguments(operands.size());
      ir::Inst inst{.op = function.op, .type = function.type, .primitive = function.primitive};
      for (std::size_t k = 0; k < operands.size(); ++k) {
        arguments[k] = {.op = ir::Op::Param, .type = operands[k].type, .range = get_range(operands[k])};
        inst.operands.push_back(&arguments[k]);
      }
      range = ir::infer_range(inst);
    }
    ranges_[node] = range;
  });
  return get_range(condition).lo == 1;
}

}  // namespace ppc::factors
