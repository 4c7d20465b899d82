#include "compiler/passes/order_additions.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

/// Whether several iterations of the loop may perform `addition` on the same element, with no other use of
/// it.
bool is_reduction(const LoopInfo& info, const Access& addition) {
  const auto conflicts = [&](const Access& other) { return may_conflict(addition, other); };
  if (std::ranges::any_of(info.effects.accesses, conflicts)) return false;
  Access write = addition;
  write.kind = Access::Kind::Write;
  return info.loop->op == Op::While || may_conflict_across(info, write, info, write);
}

}  // namespace

void order_additions(Function& function, Cells cells) {
  InstSet must_order;
  walk(function.body, [&](Inst* inst) {
    if (inst->op != Op::AddTo) return;
    Value buffer = inst->operand(0);
    must_order[inst] = buffer->type == Type::Real && buffer->op != Op::Param &&
                       (cells == Cells::Include || get_constant_size(buffer) != 1);
  });
  walk(function.body, [&](Inst* loop) {
    if (!loop->is_loop() || !contains(loop, must_order)) return;
    const LoopInfo info(loop);
    InstSet is_reduced;
    for (const Access& access : info.effects.accesses) {
      if (must_order(access.inst) && !is_reduced(access.buffer))
        is_reduced[access.buffer] = is_reduction(info, access);
    }
    for (const Access& access : info.effects.accesses) {
      if (is_reduced(access.buffer)) must_order[access.inst] = false;
    }
  });
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    if (!must_order(inst)) return block.push_back(inst);
    Builder b(function, block);
    const std::vector<Value>& operands = inst->operands;
    b.store(operands[0], operands[1], b.add(b.load(operands[0], operands[1]), operands[2]));
  });
}

}  // namespace ppc
