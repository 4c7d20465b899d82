#include "compiler/passes/coalesce_loops.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "compiler/ir/builder.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/walk.h"

namespace ppc {
namespace {

using namespace ir;

/// Bounds memory: partial evaluation makes a table of this length for each load in the nest.
constexpr double kMaxIterationCount = 1 << 20;

bool reads_data(const Inst* inst) { return inst->op == Op::Load && is_read_only(inst->operand(0)); }

/// Returns a nest of loops with constant counts, each of which ends with the next and otherwise holds only
/// cheap instructions.
std::vector<Inst*> find_nest(Inst* outermost) {
  const auto is_cheap_to_repeat = [](const Inst* inst) {
    return reads_data(inst) || inst->op == Op::Check || (inst->is_pure() && !inst->is_math_call());
  };
  std::vector<Inst*> nest;
  for (Inst* loop = outermost; loop->op == Op::For && loop->operand(0)->is_constant() && !loop->body.empty();
       loop = loop->body.back()) {
    nest.push_back(loop);
    if (!std::ranges::all_of(std::span(loop->body).first(loop->body.size() - 1), is_cheap_to_repeat)) break;
  }
  return nest;
}

bool sums_over_data(std::span<Inst* const> nest, Value log_density) {
  InstSet is_loop_index;
  const bool indexes_by_loop_index = contains(nest.front(), [&](Inst* inst) {
    const bool uses_loop_index =
        std::ranges::any_of(inst->operands, [&](Value operand) { return is_loop_index(operand); });
    is_loop_index[inst] =
        inst->op == Op::For || (uses_loop_index && inst->is_pure() && inst->type == Type::Int);
    return uses_loop_index && inst->is_access() && !reads_data(inst);
  });
  return !indexes_by_loop_index && only_adds_to(Effects(nest.front()), log_density) &&
         !contains(nest.back()->body, [](Inst* inst) { return inst->is_loop(); });
}

Inst* coalesce(Function& function, std::span<Inst* const> nest, std::int64_t iteration_count) {
  Inst* coalesced = function.create(Op::For, Type::Int, {Builder(function).integer(iteration_count)});
  Builder b(function, coalesced->body);
  InstMap<Value> indices;
  Value quotient = coalesced;
  for (Inst* loop : std::views::reverse(nest.subspan(1))) {
    indices[loop] = b.apply(Op::Rem, {quotient, loop->operand(0)});
    quotient = b.div(quotient, loop->operand(0));
  }
  indices[nest.front()] = quotient;
  for (Inst* loop : nest)
    coalesced->body.insert(coalesced->body.end(), loop->body.begin(),
                           loop->body.end() - (loop == nest.back() ? 0 : 1));
  substitute(coalesced->body, indices);
  return coalesced;
}

}  // namespace

bool coalesce_loops(Function& density) {
  bool changed = false;
  for (Inst*& inst : density.body) {
    const std::vector<Inst*> nest = find_nest(inst);
    double iteration_count = 1;
    for (const Inst* loop : nest) iteration_count *= loop->operand(0)->real;
    if (nest.size() < 2 || iteration_count > kMaxIterationCount ||
        !sums_over_data(nest, density.get_param(ParamRole::LogDensity)))
      continue;
    inst = coalesce(density, nest, static_cast<std::int64_t>(iteration_count));
    changed = true;
  }
  return changed;
}

}  // namespace ppc
