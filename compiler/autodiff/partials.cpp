#include "compiler/autodiff/partials.h"

#include <stdexcept>

namespace ppc {

using namespace ir;

bool has_partial(const Inst& inst, std::size_t k) {
  if (!inst.is_pure() || inst.type != Type::Real) return false;
  switch (inst.op) {
    case Op::Floor:
    case Op::Primitive:
    case Op::ToReal: return false;
    case Op::Derived: return k % 2 == 1;
    case Op::Select: return k > 0;
    default: return true;
  }
}

Value multiply_by_partial(Builder& b, Inst& inst, std::size_t k, Value seed, const PrimalLookup& primal) {
  const auto x = [&](std::size_t index) { return primal(inst.operand(index)); };
  const auto scale = [&](Value weight, Value factor) {
    return b.apply(Op::Scale, {weight, factor}, Tolerance::Absolute);
  };
  const auto times = [&](Value partial) { return scale(seed, partial); };
  Value zero = b.real(0);
  Value one = b.real(1);
  switch (inst.op) {
    case Op::Add: return seed;
    case Op::Sub: return k == 0 ? seed : b.neg(seed);
    case Op::Neg: return b.neg(seed);
    case Op::Mul: return times(x(1 - k));
    case Op::Scale:
      return k == 0                            ? times(x(1))
             : inst.operand(0)->range.finite() ? scale(x(0), seed)
                                               : b.select(b.eq(x(0), zero), zero, times(x(0)));
    case Op::Div: {
      // The square of the denominator is never formed, since it overflows long before the derivative does.
      Value by_numerator = times(inst.operand(0)->is_real(1) ? primal(&inst) : b.div(one, x(1)));
      return k == 0 ? by_numerator : b.neg(scale(by_numerator, primal(&inst)));
    }
    case Op::Abs: return b.select(b.lt(x(0), zero), b.neg(seed), b.select(b.eq(x(0), zero), zero, seed));
    case Op::Sqrt: return times(b.div(b.real(0.5), primal(&inst)));
    case Op::Exp: return times(primal(&inst));
    case Op::Log: return times(b.div(one, x(0)));
    case Op::Log1p: return times(b.div(one, b.add(one, x(0))));
    case Op::Derived: return times(x(k + 1));
    case Op::Select: return k == 1 ? b.select(x(0), seed, zero) : b.select(x(0), zero, seed);
    default: throw std::logic_error("internal error: no derivative rule for an operation");
  }
}

}  // namespace ppc
