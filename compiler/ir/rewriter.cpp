#include "compiler/ir/rewriter.h"

namespace ppc::ir {

void Rewriter::copy_params(const Function& source) {
  Function& target = builder_.function();
  for (Value param : source.params) {
    map(param,
        param->is_buffer ? target.add_buffer_param(param->type) : target.add_scalar_param(param->type));
    target.params.back()->integer = param->integer;
    target.params.back()->range = param->range;
  }
}

void Rewriter::rewrite(const Block& block) {
  for (Inst* inst : block) visit(*inst);
}

void Rewriter::visit(Inst& inst) {
  switch (inst.op) {
    case Op::If:
      builder_.branch(mapped(inst.operand(0)), [&] { rewrite(inst.body); }, [&] { rewrite(inst.otherwise); });
      break;
    case Op::For:
      builder_.loop(mapped(inst.operand(0)), [&](Value index) {
        map(&inst, index);
        rewrite(inst.body);
      });
      break;
    case Op::While: builder_.loop_while(mapped(inst.operand(0)), [&] { rewrite(inst.body); }); break;
    default: map(&inst, builder_.copy(inst, mapped_operands(inst)));
  }
}

Value Rewriter::mapped(Value value) {
  if (Value replacement = map_(value)) return replacement;
  switch (value->op) {
    case Op::Constant: return map_[value] = builder_.function().constant(value->type, value->integer);
    case Op::Global: return map_[value] = builder_.function().global(value->id, *value->array);
    case Op::FunctionRef: return builder_.function_ref(value->id);
    default: return value;
  }
}

std::vector<Value> Rewriter::mapped_operands(const Inst& inst) {
  std::vector<Value> operands = inst.operands;
  for (Value& operand : operands) operand = mapped(operand);
  return operands;
}

Function clone(const Function& source) {
  Function copy(source.name);
  Builder builder(copy);
  Rewriter rewriter(builder);
  rewriter.copy_params(source);
  rewriter.rewrite(source.body);
  return copy;
}

}  // namespace ppc::ir
