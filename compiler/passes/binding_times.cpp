#include "compiler/passes/binding_times.h"

#include <utility>

#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;

class BindingTimeAnalysis {
 public:
  explicit BindingTimeAnalysis(const Function& function) {
    for (Value param : function.params) dynamic[param] = true;
    while (std::exchange(changed_, false)) visit(function.body, false, false);
  }

  InstSet dynamic;

 private:
  /// `guarded` is true after a dynamic bounds check, on which a later access may rely.
  void visit(const Block& block, bool in_dynamic_region, bool guarded) {
    for (Inst* inst : block) {
      const auto is_dynamic = [&](Value operand) {
        return dynamic(operand) || operand->op == Op::FunctionRef ||
               (operand->op == Op::Global && !is_read_only(operand));
      };
      const bool needs_bounds_check = inst->op == Op::Call || (inst->is_access() && !is_within_bounds(*inst));
      if (in_dynamic_region || is_observable(*inst) || (guarded && needs_bounds_check) ||
          std::ranges::any_of(inst->operands, is_dynamic)) {
        dynamic[inst] = true;
        for_each_access(inst, [&](const Access& access) {
          if (access.kind != Access::Kind::Read) changed_ |= !std::exchange(dynamic[access.buffer], true);
        });
        guarded |= inst->op == Op::Check && inst->failure == abi::Status::Fatal;
      }
      if (inst->is_region()) {
        visit(inst->body, dynamic(inst), guarded);
        visit(inst->otherwise, dynamic(inst), guarded);
      }
    }
  }

  bool changed_ = true;
};

}  // namespace

InstSet find_dynamic(const Function& function) { return BindingTimeAnalysis(function).dynamic; }

}  // namespace ppc
