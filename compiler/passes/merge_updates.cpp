#include "compiler/passes/merge_updates.h"

#include <array>

#include "compiler/ir/builder.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

void promote_sums_to_cells(Builder& b, Inst* loop, const InstSet& resized) {
  const LoopInfo info(loop);
  std::vector<std::array<Value, 3>> sums;  // Buffer, index and cell.
  for (const Access& access : info.effects.accesses) {
    const auto conflicts = [&](const Access& other) { return may_conflict(access, other); };
    const bool is_cell = access.buffer->op == Op::Alloc && access.buffer->operand(0)->is_int(1);
    if (access.kind != Access::Kind::Add || is_cell || info.inside(access.index) || resized(access.buffer) ||
        !is_within_bounds(*access.inst) || std::ranges::any_of(info.effects.accesses, conflicts)) {
      continue;
    }
    auto sum =
        std::ranges::find_if(sums, [&](auto& s) { return s[0] == access.buffer && s[1] == access.index; });
    if (sum == sums.end())
      sum = sums.insert(sum, {access.buffer, access.index, b.cell(b.zero(access.buffer->type))});
    access.inst->operands[0] = (*sum)[2];
    access.inst->operands[1] = b.integer(0);
  }
  b.block().push_back(loop);
  for (const auto& [buffer, index, cell] : sums) b.add_to(buffer, index, b.get(cell));
}

/// Whether `condition` compares reals, so that it cannot be a bounds check.
bool compares_reals(Value condition, int depth = 0) {
  if (condition->is_comparison()) return condition->operand(0)->type == Type::Real;
  return get_traits(condition->op).is_logical && depth < 4 &&
         std::ranges::any_of(
             condition->operands, [&](Value part) { return compares_reals(part, depth + 1); });
}

/// Defers additions and domain checks until an instruction could observe them.
class UpdateMerger {
 public:
  UpdateMerger(Function& function, Block& block) : b_(function, block), condition_(b_.boolean(true)) {}

  void visit(Inst* inst) {
    if (inst->op == Op::Check && inst->failure == abi::Status::Rejected && compares_reals(inst->operand(0))) {
      condition_ = b_.create_and(condition_, inst->operand(0));
      return;
    }
    if (inst->op == Op::AddTo) return defer_addition(inst);
    if (inst->is_region() || inst->op == Op::Call || inst->op == Op::Check) flush_check();
    if (!inst->is_pure()) {
      const Effects effects(inst);
      flush_additions([&](const Access& deferred) {
        // Across a region, a deferred value would only occupy a register.
        return inst->is_region() || std::ranges::any_of(effects.accesses, [&](const Access& access) {
                 return may_conflict(deferred, access);
               });
      });
    }
    b_.block().push_back(inst);
  }

  void finish() {
    flush_additions([](const Access&) { return true; });
    flush_check();
  }

 private:
  void defer_addition(Inst* addition) {
    for (const Access& deferred : additions_) {
      if (deferred.buffer != addition->operand(0) || deferred.index != addition->operand(1)) continue;
      deferred.inst->operands[2] = b_.add(deferred.inst->operand(2), addition->operand(2));
      return;
    }
    additions_.push_back({Access::Kind::Add, addition->operand(0), addition->operand(1), addition});
  }

  template <class Predicate>
  void flush_additions(Predicate must_flush) {
    std::erase_if(additions_, [&](const Access& deferred) {
      if (!must_flush(deferred)) return false;
      b_.block().push_back(deferred.inst);
      return true;
    });
  }

  void flush_check() {
    b_.check(std::exchange(condition_, b_.boolean(true)), abi::Status::Rejected, abi::kNoSite);
  }

  Builder b_;
  Value condition_;
  std::vector<Access> additions_;
};

}  // namespace

void merge_updates(Function& function) {
  const InstSet resized = find_resized_buffers(function);
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    Builder b(function, block);
    return inst->is_loop() ? promote_sums_to_cells(b, inst, resized) : block.push_back(inst);
  });
  walk_blocks(function.body, [&](Block& block) {
    UpdateMerger merger(function, block);
    for (Inst* inst : std::exchange(block, {})) merger.visit(inst);
    merger.finish();
  });
}

}  // namespace ppc
