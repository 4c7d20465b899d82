#include "compiler/passes/scalarize_buffers.h"

#include <map>

#include "compiler/ir/builder.h"
#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;

void allocate_at_first_resize(Function& function) {
  InstMap<Inst*> first_use;
  walk(function.body, [&](Inst* inst) {
    for (Value operand : inst->operands) {
      if (operand->op == Op::Alloc && first_use(operand) == nullptr) first_use[operand] = inst;
    }
  });
  InstMap<const Block*> defining_block;
  walk_blocks(function.body, [&](Block& block) {
    for (Inst*& inst : block) {
      defining_block[inst] = &block;
      if (inst->op != Op::Resize) continue;
      Inst* buffer = inst->operand(0);
      if (first_use(buffer) != inst || defining_block(buffer) != &block) continue;
      buffer->operands[0] = inst->operand(1);
      *std::ranges::find(block, buffer) = nullptr;
      inst = buffer;
    }
    std::erase(block, nullptr);
  });
}

/// `is_size_observed` holds the buffers whose size a `Size` or a callee can read.
void allocate_largest_size(Function& function, const InstSet& is_size_observed) {
  constexpr double kMaxSize = 256;
  walk(function.body, [&](Inst* inst) {
    if (inst->op != Op::Alloc || is_size_observed(inst) || inst->operand(0)->range.hi > kMaxSize) return;
    inst->operands[0] = Builder(function).integer(std::max(static_cast<int>(inst->operand(0)->range.hi), 0));
  });
}

}  // namespace

void scalarize_buffers(Function& function) {
  allocate_at_first_resize(function);

  InstSet has_dynamic_index;
  InstSet is_size_observed;
  walk(function.body, [&](Inst* inst) {
    for_each_access(inst, [&](const Access& access) {
      is_size_observed[access.buffer] |= access.index == nullptr;
      has_dynamic_index[access.buffer] |= access.index == nullptr || !access.index->is_constant();
    });
  });

  allocate_largest_size(function, is_size_observed);

  InstMap<Block> cells;
  std::map<std::pair<Value, Value>, Value> cell_of;
  walk(function.body, [&](Inst* inst) {
    if (!inst->is_access()) return;
    Value buffer = inst->operand(0);
    if (buffer->op != Op::Alloc || has_dynamic_index(buffer) || buffer->operand(0)->is_int(1)) return;
    Builder b(function, cells[buffer]);
    Value& cell = cell_of[{buffer, inst->operand(1)}];
    if (cell == nullptr) cell = b.alloc(buffer->type, b.integer(1), get_fill_value(buffer));
    inst->operands[0] = cell;
    inst->operands[1] = b.integer(0);
  });
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    if (cells(inst).empty()) block.push_back(inst);
    block.append_range(cells(inst));
  });
}

}  // namespace ppc
