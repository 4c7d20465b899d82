#include "compiler/passes/strip_derivatives.h"

#include "compiler/ir/walk.h"

namespace ppc {

void strip_derivatives(ir::Function& function) {
  ir::InstMap<ir::Value> values;
  ir::walk(function.body, [&](ir::Inst* inst) {
    if (inst->op == ir::Op::Derived) values[inst] = inst->operand(0);
  });
  ir::substitute(function.body, values);
}

}  // namespace ppc
