#include "compiler/passes/hoist_invariants.h"

#include <utility>

#include "compiler/ir/builder.h"
#include "compiler/ir/dependence.h"

namespace ppc {
namespace {

using namespace ir;

bool is_bounds_check(Inst* inst) { return inst->op == Op::Check && inst->failure == abi::Status::Fatal; }

class Hoister {
 public:
  Hoister(Function& function, Inst* loop, Block& before, const InstSet& resized)
      : b_(function, before),
        loop_(loop),
        inside_(collect_instructions(loop)),
        effects_(loop),
        resized_(resized),
        runs_at_least_once_(loop->op == Op::For && loop->operand(0)->range.lo >= 1) {}

  void run() {
    hoist_values(loop_->body, runs_at_least_once_);
    if (runs_at_least_once_ && !effects_.observable && hoist_statements()) hoist_values(loop_->body, true);
  }

 private:
  [[nodiscard]] bool has_outer_operands(const Inst& inst) const {
    return std::ranges::none_of(inst.operands, [&](Value operand) { return inside_(operand); });
  }

  /// Whether `access` conflicts with no access in the loop.
  [[nodiscard]] bool commutes(const Access& access) const {
    return std::ranges::none_of(effects_.accesses,
                                [&](const Access& other) { return may_conflict(access, other); });
  }

  [[nodiscard]] bool commutes(Inst* inst) const {
    bool can_move = true;
    for_each_access(inst, [&](const Access& access) { can_move &= commutes(access); });
    return can_move;
  }

  void hoist(Inst* inst) {
    walk(inst, [&](Inst* inner) { inside_[inner] = false; });
    b_.block().push_back(inst);
  }

  /// `is_executed` is true if the block runs at least once, with no bounds check before it in the loop.
  void hoist_values(Block& block, bool is_executed) {
    const bool every_iteration = &block == &loop_->body && loop_->op == Op::For;
    std::erase_if(block, [&](Inst* inst) {
      if (inst->op == Op::If) {
        hoist_values(inst->body, false);
        hoist_values(inst->otherwise, false);
      }
      if (has_outer_operands(*inst) && try_hoist(inst, is_executed, every_iteration)) return true;
      is_executed = is_executed && !contains(inst, is_bounds_check);
      return false;
    });
  }

  bool try_hoist(Inst* inst, bool is_executed, bool every_iteration) {
    const bool is_safe =
        inst->is_access() && (is_executed || (!resized_(inst->operand(0)) && is_within_bounds(*inst)));
    if (inst->op == Op::AddTo) {
      if (!every_iteration || !is_safe || !commutes(inst)) return false;
      Value count = loop_->operand(0);
      Value total =
          b_.mul(inst->operand(2), inst->operand(2)->type == Type::Real ? b_.to_real(count) : count);
      inst->operands[2] = b_.select(b_.lt(b_.integer(0), count), total, b_.zero(total->type));
    } else if (inst->op == Op::Check) {
      if (!every_iteration || effects_.observable) return false;
      inst->operands[0] = b_.create_or(b_.le(loop_->operand(0), b_.integer(0)), inst->operand(0));
    } else if (!inst->is_pure() &&
               !(((inst->op == Op::Load && is_safe) || inst->op == Op::Size) && commutes(inst))) {
      return false;
    }
    hoist(inst);
    return true;
  }

  /// Optimistically assumes that every statement is invariant, and iterates to a fixed point.
  bool hoist_statements() {
    Block& body = loop_->body;
    if (std::ranges::none_of(body, [](Inst* inst) { return inst->op == Op::Alloc; })) return false;
    const std::vector<Effects> effects(body.begin(), body.end());
    const InstMap<std::size_t> writes_end = find_write_ends(effects);
    InstSet is_loop_variant;
    is_loop_variant[loop_] = true;
    for (bool changed = true; changed;) {
      changed = false;
      bool guarded = false;
      for (std::size_t k = 0; k < body.size(); ++k) {
        Inst* inst = body[k];
        if (!is_loop_variant(inst) && !is_statement_variant(inst, effects[k], is_loop_variant, guarded))
          continue;
        changed |= !std::exchange(is_loop_variant[inst], true);
        guarded = guarded || contains(inst, is_bounds_check);
        // A buffer is loop-variant if any writer is, or any reader that precedes its last write.
        for (const Access& access : effects[k].accesses) {
          if (inside_(access.buffer) && writes_end(access.buffer) > k)
            changed |= !std::exchange(is_loop_variant[access.buffer], true);
        }
      }
    }
    return std::erase_if(body, [&](Inst* inst) {
             if (!is_loop_variant(inst)) hoist(inst);
             return !is_loop_variant(inst);
           }) > 0;
  }

  [[nodiscard]] bool is_statement_variant(Inst* statement, const Effects& effects,
                                          const InstSet& is_loop_variant, bool guarded) const {
    const auto depends = [&](Inst* inst) {
      return (guarded && inst->is_access() && !is_within_bounds(*inst)) ||
             (guarded && (inst->op == Op::Call || inst->op == Op::While)) ||
             std::ranges::any_of(inst->operands, [&](Value operand) { return is_loop_variant(operand); });
    };
    return contains(statement, depends) || std::ranges::any_of(effects.accesses, [&](const Access& access) {
             return !inside_(access.buffer) && (access.kind != Access::Kind::Read || !commutes(access));
           });
  }

  Builder b_;
  Inst* loop_;
  InstSet inside_;
  Effects effects_;
  const InstSet& resized_;
  bool runs_at_least_once_;
};

}  // namespace

void hoist_invariants(Function& function) {
  const InstSet resized = find_resized_buffers(function);
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    if (inst->is_loop()) Hoister(function, inst, block, resized).run();
    block.push_back(inst);
  });
}

}  // namespace ppc
