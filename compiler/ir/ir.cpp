#include "compiler/ir/ir.h"

#include <algorithm>
#include <bit>

namespace ppc::ir {

Inst* Function::create(Op op, Type type, std::vector<Value> operands) {
  Inst& inst = insts_.emplace_back();
  inst.op = op;
  inst.type = type;
  inst.is_buffer = op == Op::Alloc || op == Op::Global;
  inst.number = size() - 1;
  inst.operands = std::move(operands);
  inst.range = infer_range(inst);
  return &inst;
}

Inst* Function::create_like(const Inst& prototype, std::vector<Value> operands) {
  Inst* inst = create(prototype.op, prototype.type, std::move(operands));
  inst->is_buffer = prototype.is_buffer;
  inst->tolerance = prototype.tolerance;
  inst->failure = prototype.failure;
  inst->id = prototype.id;
  inst->site = prototype.site;
  inst->written = prototype.written;
  inst->primitive = prototype.primitive;
  inst->kernel = prototype.kernel;
  return inst;
}

Value Function::add_scalar_param(Type type) {
  Inst* param = create(Op::Param, type);
  param->id = static_cast<int>(params.size());
  return params.emplace_back(param);
}

Value Function::add_buffer_param(Type type) {
  Inst* param = add_scalar_param(type);
  param->is_buffer = true;
  return param;
}

Value Function::constant(Type type, std::int64_t bits) {
  Value& constant = constants_[static_cast<int>(type) - static_cast<int>(Type::Bool)][bits];
  if (constant == nullptr) {
    constant = create(Op::Constant, type);
    constant->integer = bits;
    constant->real = type == Type::Real ? std::bit_cast<double>(bits) : static_cast<double>(bits);
    constant->range = infer_range(*constant);
  }
  return constant;
}

Value Function::global(int id, const Array& array) {
  Value& global = globals_[id];
  if (global == nullptr) {
    global = create(Op::Global, array.type());
    global->id = id;
    global->array = &array;
  }
  return global;
}

Value Module::global(Function& function, const std::shared_ptr<Array>& array) {
  const auto id = std::ranges::find(globals, array) - globals.begin();
  if (id == std::ssize(globals)) globals.push_back(array);
  return function.global(static_cast<int>(id), *array);
}

}  // namespace ppc::ir
