#include "compiler/passes/assume_finite.h"

#include <cmath>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"

namespace ppc {

using namespace ir;

void assume_finite(Function& gradient, int first_derived) {
  InstSet is_often_zero;
  walk(gradient.body, [&](Inst* inst) {
    const auto is_operand_often_zero = [&](std::size_t k) {
      return is_often_zero(inst->operand(k)) || inst->operand(k)->is_real(0);
    };
    switch (inst->op) {
      case Op::Select: is_often_zero[inst] = is_operand_often_zero(1) || is_operand_often_zero(2); break;
      case Op::Add:
      case Op::Sub: is_often_zero[inst] = is_operand_often_zero(0) && is_operand_often_zero(1); break;
      case Op::Neg:
      case Op::Mul:
      case Op::Scale: is_often_zero[inst] = is_operand_often_zero(0); break;
      default: break;
    }
    if (inst->op == Op::Scale && inst->number >= first_derived && !is_often_zero(inst)) inst->op = Op::Mul;
  });

  // The gradient is written once, and its sum is NaN if any element is.
  Value log_density = gradient.get_param(ParamRole::LogDensity);
  Value output = gradient.get_param(ParamRole::Gradient);
  Builder b(gradient);
  Value sum = gradient.create(Op::Alloc, Type::Real, {b.integer(1), b.real(0)});
  gradient.body.insert(gradient.body.begin(), sum);
  rebuild_blocks(gradient.body, [&](Inst* inst, Block& block) {
    block.push_back(inst);
    if (inst->op == Op::Store && inst->operand(0) == output)
      Builder(gradient, block).add_to(sum, b.integer(0), inst->operand(2));
  });
  Value minus_infinity = b.real(Range{}.lo);
  Value value = b.get(log_density);
  b.set(log_density, b.select(b.lt(minus_infinity, value),
                              b.select(b.eq(b.get(sum), b.get(sum)), value, b.real(NAN)), minus_infinity));
}

}  // namespace ppc
