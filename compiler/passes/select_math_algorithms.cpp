#include "compiler/passes/select_math_algorithms.h"

#include <map>
#include <utility>

#include "compiler/ir/cost.h"
#include "compiler/ir/walk.h"

namespace ppc {

using namespace ir;

void select_math_algorithms(Module& module) {
  const auto is_vector = [](const Inst* call) { return call->lanes == Lanes::Varying; };
  std::map<std::pair<Op, const abi::Primitive*>, std::vector<Inst*>> consistent_calls;
  for (const Function& function : module.functions) {
    walk(function.body, [&](Inst* inst) {
      if (!has_vector_form(*inst)) return;
      if (inst->tolerance == Tolerance::Consistent) {
        consistent_calls[{inst->op, inst->primitive}].push_back(inst);
      } else if (!is_vector(inst)) {
        inst->tolerance = Tolerance::None;
      }
    });
  }
  for (const auto& [callee, calls] : consistent_calls) {
    const Range& first_range = calls.front()->operand(0)->range;
    const bool have_one_range = std::ranges::all_of(calls, [&](const Inst* call) {
      const Range& range = call->operand(0)->range;
      return range.lo == first_range.lo && range.hi == first_range.hi;
    });
    const Tolerance tolerance = std::ranges::none_of(calls, is_vector) ? Tolerance::None
                                : have_one_range                       ? Tolerance::Relative
                                                                       : Tolerance::Consistent;
    for (Inst* call : calls) call->tolerance = tolerance;
  }
}

}  // namespace ppc
