#include "compiler/passes/promote_loop_carried_loads.h"

#include "compiler/ir/affine.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

/// Returns the unconditional write to the element that `load` reads in the next iteration, or null.
Inst* find_earlier_write(const LoopInfo& info, const Inst& load) {
  Affine next(load.operand(1));
  const auto is_outer = [&](const Affine::Term& term) {
    return term.value == info.loop || !info.inside(term.value);
  };
  if (next.get_coefficient(info.loop) == 0 || !std::ranges::all_of(next.terms, is_outer)) return nullptr;
  next.constant += next.get_coefficient(info.loop);
  for (Inst* inst : info.loop->body) {
    if ((inst->op != Op::Store && inst->op != Op::AddTo) || inst->operand(0) != load.operand(0)) continue;
    if (Affine(inst->operand(1)) == next) return inst;
  }
  return nullptr;
}

bool is_written_before(const LoopInfo& info, const Inst& load) {
  for (const Access& access : info.effects.accesses) {
    if (access.inst == &load) break;
    if (access.kind == Access::Kind::Read || access.buffer != load.operand(0)) continue;
    if (access.index == nullptr || may_be_equal(access.index, load.operand(1))) return true;
  }
  return false;
}

void promote_in_loop(Builder& before, Inst* loop, const InstSet& resized) {
  const LoopInfo info(loop);
  InstSet is_carried;
  Block end;
  Builder after(before.function(), end);
  for (Inst* load : loop->body) {
    if (load->op != Op::Load) continue;
    Value buffer = load->operand(0);
    if (info.inside(buffer) || resized(buffer) || !info.effects.writes(buffer) || !is_within_bounds(*load))
      continue;
    Inst* write = find_earlier_write(info, *load);
    if (write == nullptr || is_written_before(info, *load)) continue;

    Affine first(load->operand(1));
    first.add(loop, -first.get_coefficient(loop));
    Value cell = before.cell(before.load(buffer, first.build(before)));
    after.set(cell, after.load(buffer, write->operand(1)));
    load->operands = {cell, before.integer(0)};
    is_carried[write] = true;
  }
  if (end.empty()) return;

  // Expanding the addition gives a stored value that `simplify` can forward.
  Builder b(before.function(), loop->body);
  for (Inst* inst : std::exchange(loop->body, {})) {
    const std::vector<Value>& x = inst->operands;
    if (inst->op == Op::AddTo && is_carried(inst)) {
      b.store(x[0], x[1], b.add(b.load(x[0], x[1]), x[2]));
    } else {
      loop->body.push_back(inst);
    }
  }
  loop->body.append_range(end);
}

}  // namespace

void promote_loop_carried_loads(Function& function) {
  const InstSet resized = find_resized_buffers(function);
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    Builder b(function, block);
    if (inst->op == Op::For) promote_in_loop(b, inst, resized);
    block.push_back(inst);
  });
}

}  // namespace ppc
