#include "compiler/autodiff/activity.h"

#include <utility>

#include "compiler/autodiff/kernel_rules.h"
#include "compiler/autodiff/partials.h"

namespace ppc {
namespace {

using namespace ir;
using Graph = InstMap<std::vector<Value>>;

bool is_real_buffer(Value value) { return value->is_buffer && value->type == Type::Real; }

/// Calls `edge(from, to)` wherever a derivative can flow.
template <class Edge>
void for_each_flow(const Function& function, Edge edge) {
  walk(function.body, [&](Inst* inst) {
    if (inst->op == Op::Load && inst->type == Type::Real) edge(inst->operand(0), inst);
    if (inst->op == Op::Store || inst->op == Op::AddTo) edge(inst->operand(2), inst->operand(0));
    for (std::size_t k = 0; k < inst->operands.size(); ++k) {
      Value operand = inst->operand(k);
      if (has_partial(*inst, k)) edge(operand, inst);
      if (inst->op != Op::Call || !is_real_buffer(operand)) continue;
      if (inst->kernel != nullptr && !kernel_has_partial(*inst, k)) continue;
      edge(operand, inst);
      if (inst->writes(k)) edge(inst, operand);
    }
  });
}

InstSet find_reachable(const Graph& graph, std::vector<Value> pending) {
  InstSet visited;
  while (!pending.empty()) {
    Value value = pending.back();
    pending.pop_back();
    if (!std::exchange(visited[value], true)) pending.append_range(graph(value));
  }
  return visited;
}

}  // namespace

InstSet find_varied(const Function& function, const std::vector<Value>& roots) {
  Graph forward;
  for_each_flow(function, [&](Value from, Value to) { forward[from].push_back(to); });
  return find_reachable(forward, roots);
}

InstSet find_active(const Function& function, const std::vector<Value>& roots) {
  const InstSet varied = find_varied(function, roots);
  Graph backward;
  for_each_flow(function, [&](Value from, Value to) {
    if (varied(from)) backward[to].push_back(from);
  });
  return find_reachable(backward, roots);
}

bool crosses_primitive(const Function& function, const std::vector<Value>& roots) {
  Graph backward;
  for_each_flow(function, [&](Value from, Value to) { backward[to].push_back(from); });
  const InstSet useful = find_reachable(backward, roots);
  const InstSet varied = find_varied(function, roots);
  return contains(function.body, [&](Inst* inst) {
    return inst->op == Op::Primitive && useful(inst) &&
           std::ranges::any_of(inst->operands, [&](Value x) { return varied(x); });
  });
}

std::vector<int> find_active_operands(const Inst& call, const InstSet& active) {
  std::vector<int> indices;
  for (int k = 0; k < std::ssize(call.operands); ++k) {
    if (active(call.operand(k))) indices.push_back(k);
  }
  return indices;
}

}  // namespace ppc
