#include "compiler/passes/infer_tolerances.h"

#include <cmath>
#include <ranges>

#include "compiler/ir/effects.h"

namespace ppc {
namespace {

using namespace ir;

/// Admits counts and row counts as weights, while keeping the error of `log(exp(x))` in a term below 1e-6.
constexpr double kMaxFactorWeight = 0x1p32;

/// Returns the tolerance that `user` grants to its operand `index`.
Tolerance get_operand_tolerance(const Inst& user, std::size_t index, Value log_density) {
  switch (user.op) {
    case Op::AddTo: return user.operand(0) == log_density ? Tolerance::Absolute : Tolerance::Consistent;
    case Op::Add:
    case Op::Sub: return user.tolerance == Tolerance::Absolute ? Tolerance::Absolute : Tolerance::Consistent;
    case Op::Neg:
    case Op::Select: return user.tolerance;
    case Op::Mul:
    case Op::Scale: {
      Value weight = user.operand(1 - index);
      if (weight->is_constant() && std::abs(weight->real) <= kMaxTermWeight) return user.tolerance;
      const bool is_bounded = weight->range.within(-kMaxFactorWeight, kMaxFactorWeight);
      return std::min(user.tolerance, is_bounded ? Tolerance::Relative : Tolerance::Consistent);
    }
    case Op::Derived:
      // The value of a variable of differentiation is not read.
      return index == 0 ? user.tolerance : index % 2 == 1 ? Tolerance::Absolute : Tolerance::Relative;
    default: return Tolerance::Consistent;
  }
}

/// `log_density` is null if the function has no sum that may be reordered.
void infer_function_tolerances(Function& function, Value log_density) {
  std::vector<Inst*> instructions;
  InstSet is_data;
  walk(function.body, [&](Inst* inst) {
    instructions.push_back(inst);
    inst->tolerance =
        inst->is_pure() && inst->type == Type::Real ? Tolerance::Absolute : Tolerance::Consistent;
    is_data[inst] = (inst->is_pure() || inst->op == Op::Load || inst->op == Op::For) &&
                    std::ranges::all_of(inst->operands, [&](Value operand) {
                      return operand->is_constant() || is_read_only(operand) || is_data(operand);
                    });
  });
  // Every use follows its definition, so one backward pass suffices.
  for (Inst* inst : std::views::reverse(instructions)) {
    for (const auto [index, operand] : std::views::enumerate(inst->operands)) {
      operand->tolerance = std::min(operand->tolerance, get_operand_tolerance(*inst, index, log_density));
    }
    if (is_data(inst) && inst->tolerance == Tolerance::Consistent) inst->tolerance = Tolerance::None;
  }
}

}  // namespace

void infer_tolerances(Module& density) {
  Value log_density = density.entry().get_param(ParamRole::LogDensity);
  for (Function& function : density.functions) {
    const bool sums_freely = &function == &density.entry() && is_only_added_to(function, log_density);
    infer_function_tolerances(function, sums_freely ? log_density : nullptr);
  }
}

}  // namespace ppc
