#include "compiler/factors/emit_subroutine.h"

#include "compiler/factors/tracer.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/rewriter.h"
#include "compiler/lower/host.h"

namespace ppc::factors {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

class SubroutineCopier : public ir::Rewriter {
 public:
  SubroutineCopier(ir::Builder& b, const Slice& slice)
      : Rewriter(b), is_accepted(b.cell(b.boolean(true))), slice_(slice) {}

  void visit(ir::Inst& inst) override {
    ir::Builder& b = builder();
    if (!slice_.contains(&inst) || inst.kernel == &lower::kPrintKernel) return;
    if (get_certain_failure(inst) == abi::Status::Rejected) return b.set(is_accepted, b.boolean(false));
    if (inst.op == Op::Check && inst.failure == abi::Status::Rejected)
      return b.set(is_accepted, b.create_and(b.get(is_accepted), mapped(inst.operand(0))));
    if (inst.op != Op::While) return Rewriter::visit(inst);
    // A loop might not end for arguments that a check has rejected.
    const Value condition = mapped(inst.operand(0));
    b.loop_while(condition, [&] {
      rewrite(inst.body);
      b.set(condition, b.create_and(b.get(condition), b.get(is_accepted)));
    });
  }

  Value is_accepted;

 private:
  const Slice& slice_;
};

/// Calls `emit` with each index below `size`. A Bool buffer is a cell, which takes only a constant index.
void for_each_element(ir::Builder& b, Value size, const std::function<void(Value)>& emit) {
  size->is_int(1) ? emit(b.integer(0)) : b.loop(size, emit);
}

}  // namespace

void emit_subroutine(ir::Builder& b, const Subroutine& subroutine, const Slice& slice,
                     const ArgumentReader& read_arguments, Value results, Value first_result) {
  std::size_t next_argument = 0;
  const auto read_scalar = [&](Type type) { return read_arguments(next_argument++, 1, type)(b.integer(0)); };
  const auto store_result = [&](Value index, Value value) {
    b.store(results, b.add(first_result, index), convert_to_real(b, value));
  };
  b.branch(read_scalar(Type::Bool), [&] {
    SubroutineCopier copier(b, slice);
    for (const Value scalar : subroutine.scalars) {
      const Value value = read_scalar(scalar->type);
      const bool is_count = scalar->type == Type::Int && scalar->range.lo >= 0;
      copier.map(scalar, is_count ? b.apply(Op::Max, {value, b.integer(0)}) : value);
    }
    std::vector<Value> sizes;
    for (const auto& [original, capacity, is_written] : subroutine.buffers) {
      const Value size = sizes.emplace_back(
          b.apply(Op::Min, {b.apply(Op::Max, {read_scalar(Type::Int), b.integer(0)}), b.integer(capacity)}));
      const Value buffer = b.alloc(original->type, size);
      copier.map(original, buffer);
      if (capacity == 0) continue;
      const auto read_element = read_arguments(next_argument, capacity, original->type);
      for_each_element(b, size, [&](Value k) { b.store(buffer, k, read_element(k)); });
      next_argument += capacity;
    }

    ir::Inst& inst = *subroutine.inst;
    const auto run = [&] {
      copier.visit(inst);
      if (inst.type != Type::Void && !inst.is_region())
        store_result(b.integer(Subroutine::kValue), copier.mapped(&inst));
    };
    // The check of an index that depends on a real parameter may run later than this.
    const Value index = inst.is_access() ? copier.mapped(inst.operand(1)) : nullptr;
    b.branch(index == nullptr ? b.boolean(true)
                              : b.create_and(b.le(b.integer(0), index),
                                             b.lt(index, b.size(copier.mapped(inst.operand(0))))),
             run);

    store_result(b.integer(Subroutine::kIsRejected), b.create_not(b.get(copier.is_accepted)));
    std::int64_t next_result = Subroutine::kFirstElement;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      const auto& [original, capacity, is_written] = subroutine.buffers[k];
      if (!is_written) continue;
      for_each_element(b, sizes[k], [&](Value element) {
        store_result(b.add(element, b.integer(next_result)), b.load(copier.mapped(original), element));
      });
      next_result += capacity;
    }
  });
}

Value convert_to_real(ir::Builder& b, Value value) {
  if (value->type == Type::Bool) return b.select(value, b.real(1), b.real(0));
  return value->type == Type::Int ? b.to_real(value) : value;
}

Value convert_from_real(ir::Builder& b, Value value, Type type) {
  if (type == Type::Bool) return b.ne(value, b.real(0));
  return type == Type::Int ? b.apply(Op::ToInt, {value}) : value;
}

}  // namespace ppc::factors
