#include "compiler/passes/if_convert.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;

constexpr double kMaxCycles = 16;

bool is_speculatable(const Inst& inst, const InstSet& resized) {
  if (inst.op == Op::Check || inst.is_pure()) return true;
  if (inst.op == Op::Alloc) return inst.operand(0)->is_constant();
  return inst.is_access() && !resized(inst.operand(0)) && is_within_bounds(inst) &&
         (inst.op == Op::Load || inst.operand(1)->is_constant());
}

void predicate_block(Builder& b, Value condition, const Block& branch) {
  for (Inst* inst : branch) {
    std::vector<Value>& x = inst->operands;
    if (inst->op == Op::Check) x[0] = b.create_or(b.create_not(condition), x[0]);
    if (inst->op == Op::Store) x[2] = b.select(condition, x[2], b.load(x[0], x[1]));
    if (inst->op == Op::AddTo) x[2] = b.select(condition, x[2], b.zero(x[2]->type));
    b.block().push_back(inst);
  }
}

}  // namespace

void if_convert(Function& function) {
  const InstSet resized = find_resized_buffers(function);
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    double total_cycles = 0;
    const auto prevents_conversion = [&](Inst* inner) {
      total_cycles += estimate_cycles(*inner);
      return total_cycles > kMaxCycles || !is_speculatable(*inner, resized);
    };
    if (inst->op != Op::If || contains(inst->body, prevents_conversion) ||
        contains(inst->otherwise, prevents_conversion)) {
      return block.push_back(inst);
    }
    Builder b(function, block);
    predicate_block(b, inst->operand(0), inst->body);
    predicate_block(b, b.create_not(inst->operand(0)), inst->otherwise);
  });
}

}  // namespace ppc
