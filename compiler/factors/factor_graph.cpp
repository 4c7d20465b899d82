#include "compiler/factors/factor_graph.h"

#include <ranges>

#include "compiler/lower/host.h"

namespace ppc::factors {

FactorGraph::FactorGraph(lower::Lowered density, Domains domains, const std::atomic<bool>* cancel)
    : density_(std::move(density)), circuit_(cancel) {
  const ir::Function& entry = density_.module.entry();
  const Slice slice(
      entry,
      [&](const ir::Inst* inst) { return inst->kernel == &lower::kVariateKernel || adds_term(entry, *inst); },
      {});
  Tabulator tabulator(circuit_, domains);
  Factor next;
  for (const Event& event : trace_density(entry, slice, domains, circuit_, tabulator)) {
    if (event.failure != abi::Status::Ok || event.inst->site == abi::kNoSite) continue;
    const lower::Site& site = density_.sites[event.inst->site];
    if (event.inst->kernel != &lower::kVariateKernel) {
      std::ranges::sort(next.variates, {}, [](const Variate& x) { return std::tie(x.name, x.indices); });
      next.variates.erase(std::ranges::unique(next.variates).begin(), next.variates.end());
      next.span = &site.span;
      next.term = event.value;
      factors_.push_back(std::exchange(next, {}));
      continue;
    }
    next.distribution = site.function;
    next.variate_states.append_range(tabulator.get_scope(event.arguments.back()).variables);
    if (!event.arguments.back().is_constant()) variate_values_.push_back(event.arguments.back());
    const auto indices = std::span(event.arguments).first(event.arguments.size() - 1);
    // An index that depends on a parameter does not identify one element.
    if (site.text.empty() || !std::ranges::all_of(indices, &Scalar::is_constant)) continue;
    Variate& variate = next.variates.emplace_back(std::get<std::string>(site.text[0]));
    for (const Scalar index : indices) variate.indices.push_back(index.bits);
  }
}

std::map<decltype(Variate::indices), int> FactorGraph::count_variates(std::string_view name) const {
  std::map<decltype(Variate::indices), int> counts;
  for (const Factor& factor : factors_) {
    for (const Variate& variate : factor.variates) {
      if (variate.name == name) ++counts[variate.indices];
    }
  }
  return counts;
}

ParameterScope FactorGraph::find_scope(std::span<const Factor> factors) const {
  return find_scope(std::vector(std::from_range, std::views::transform(factors, &Factor::term)));
}

ParameterScope FactorGraph::find_scope(std::span<const Scalar> values) const {
  ParameterScope scope;
  boost::unordered_flat_set<NodeId> visited;
  const auto visit = [&](NodeId node) {
    visited.insert(node);
    const Operator& function = circuit_.get_operator(node);
    if (function.kind == NodeKind::Input) scope.coordinates.push_back(function.index);
    if (function.kind == NodeKind::State) scope.states.push_back(static_cast<Variable>(function.index));
  };
  for (const Scalar value : values) {
    if (!value.is_constant())
      visit_operands_first(circuit_, value.node, [&](NodeId node) { return visited.contains(node); }, visit);
  }
  std::ranges::sort(scope.coordinates);
  std::ranges::sort(scope.states);
  return scope;
}

}  // namespace ppc::factors
