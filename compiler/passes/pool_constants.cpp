#include "compiler/passes/pool_constants.h"

#include <cmath>
#include <new>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"

namespace ppc {
namespace {

using namespace ir;

/// Instruction selection specialises on the excluded constants, and data seldom produce them.
bool is_worth_pooling(Value value) {
  if (!value->is_constant() || value->type != Type::Real) return false;
  const double size = std::abs(value->real);
  return std::isfinite(size) && size != 0 && size != 0.5 && size != 1 && size != 2;
}

}  // namespace

void pool_constants(Module& module) {
  const auto table = std::make_shared<Array>(Type::Real);
  for (Function& function : module.functions) {
    Block loads;
    Builder b(function, loads);
    InstMap<Value> replacements;
    walk(function.body, [&](Inst* inst) {
      if (inst->op == Op::Alloc) return;
      for (Value& operand : inst->operands) {
        if (!is_worth_pooling(operand)) continue;
        if (replacements(operand) == nullptr) {
          const std::int64_t index = table->size;
          if (!table->resize(index + 1)) throw std::bad_alloc();
          table->reals()[index] = operand->real;
          replacements[operand] = b.load(module.global(function, table), b.integer(index));
        }
        operand = replacements(operand);
      }
    });
    function.body.insert_range(function.body.begin(), loads);
  }
  table->freeze(Array::State::ReadOnly);
}

}  // namespace ppc
