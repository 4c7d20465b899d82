#include "compiler/ir/verify.h"

#include <fmt/format.h>

#include <stdexcept>

#include "compiler/ir/effects.h"

namespace ppc::ir {
namespace {

bool is_scalar(Value value, Type type) { return !value->is_buffer && value->type == type; }

bool are_operands_scalars(const Inst& inst, Type type) {
  return std::ranges::all_of(inst.operands, [&](Value operand) { return is_scalar(operand, type); });
}

bool is_well_typed(const Inst& inst) {
  const auto is = [&](std::size_t k, Type type) { return is_scalar(inst.operand(k), type); };
  switch (inst.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Neg:
    case Op::Abs: return inst.type != Type::Bool && are_operands_scalars(inst, inst.type);
    case Op::Rem:
    case Op::Min:
    case Op::Max:
    case Op::ToReal:
    case Op::For: return are_operands_scalars(inst, Type::Int);
    case Op::Eq:
    case Op::Ne:
    case Op::Lt:
    case Op::Le: return are_operands_scalars(inst, inst.operand(0)->type);
    case Op::And:
    case Op::Or:
    case Op::Not:
    case Op::If: return are_operands_scalars(inst, Type::Bool);
    case Op::Select: return is(0, Type::Bool) && is(1, inst.type) && is(2, inst.type);
    case Op::Alloc:
      return is(0, Type::Int) &&
             (inst.operands.size() == 1 || (is(1, inst.type) && inst.operand(1)->is_constant()));
    case Op::Size: return inst.operand(0)->is_buffer;
    case Op::Resize:
    case Op::Load: return inst.operand(0)->is_buffer && is(1, Type::Int);
    case Op::Store:
    case Op::AddTo:
      return inst.operand(0)->is_buffer && !is_read_only(inst.operand(0)) && is(1, Type::Int) &&
             is(2, inst.operand(0)->type);
    case Op::While: return inst.operand(0)->is_buffer && inst.operand(0)->type == Type::Bool;
    case Op::Check: return is(0, Type::Bool) && inst.operands.size() <= abi::kMaxFailureValues + 1;
    case Op::Call: return true;
    case Op::Primitive:
      return std::ssize(inst.operands) == inst.primitive->arity && are_operands_scalars(inst, Type::Real);
    default: return inst.is_pure() && are_operands_scalars(inst, Type::Real);
  }
}

/// Returns a description of the first invalid instruction, or an empty string.
std::string find_error(const Block& block, InstSet& visible) {
  for (Inst* inst : block) {
    const auto in_scope = [&](Value operand) {
      return operand != nullptr && (operand->is_leaf() || visible(operand));
    };
    const char* error = !std::ranges::all_of(inst->operands, in_scope) ? "has an operand out of scope"
                        : !is_well_typed(*inst)                        ? "is ill-typed"
                                                                       : nullptr;
    if (error != nullptr) return fmt::format("an instruction `{}` {}", get_traits(inst->op).name, error);
    visible[inst] = true;
    if (!inst->is_region()) continue;
    for (const Block* inner : {&inst->body, &inst->otherwise}) {
      if (std::string nested_error = find_error(*inner, visible); !nested_error.empty()) return nested_error;
    }
    visible[inst] = false;
  }
  for (Inst* inst : block) visible[inst] = false;
  return {};
}

}  // namespace

void verify(const Function& function, std::string_view stage) {
  InstSet visible;
  if (const std::string error = find_error(function.body, visible); !error.empty()) {
    throw std::logic_error(fmt::format("internal error: after {}, in {}, {}", stage, function.name, error));
  }
}

}  // namespace ppc::ir
