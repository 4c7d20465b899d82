#include "compiler/ir/cost.h"

#include <algorithm>

namespace ppc::ir {

bool has_vector_form(const Inst& inst) {
  if (!inst.is_math_call() || inst.tolerance == Tolerance::None) return false;
  const abi::Primitive* primitive = inst.primitive;
  return primitive == nullptr || primitive->in_libm || primitive->name == "lgamma" ||
         primitive->name == "digamma";
}

double estimate_cycles(const Inst& inst) {
  if (inst.is_math_call()) return inst.op == Op::Primitive ? 50 : 20;
  if (get_traits(inst.op).uses_divider) return 5;
  switch (inst.op) {
    case Op::Derived:
    case Op::Alloc: return 0;
    case Op::Call: {
      const bool is_solver = std::ranges::contains(inst.operands, Op::FunctionRef, &Inst::op);
      return is_solver ? 200'000 : 100;
    }
    case Op::AddTo: return 1.5;
    default: return inst.type == Type::Int ? 0.25 : 0.5;
  }
}

double estimate_cycles(const Block& block) {
  double total = 0;
  for (const Inst* inst : block) {
    total += estimate_cycles(*inst);
    if (inst->is_region())
      total += (inst->is_loop() ? estimate_trip_count(*inst) : 1) * estimate_cycles(inst->body) +
               estimate_cycles(inst->otherwise);
  }
  return total;
}

double estimate_trip_count(const Inst& loop) {
  constexpr double kDefaultTripCount = 16;
  const Range& count = loop.operand(0)->range;
  return loop.op == Op::For && count.hi < 1e9 ? (std::max(count.lo, 0.0) + count.hi) / 2 : kDefaultTripCount;
}

}  // namespace ppc::ir
