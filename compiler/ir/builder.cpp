#include "compiler/ir/builder.h"

#include <bit>
#include <cmath>
#include <utility>

#include "compiler/ir/fold.h"

namespace ppc::ir {
namespace {

Type get_result_type(Op op, const std::vector<Value>& operands) {
  if (get_traits(op).is_comparison || get_traits(op).is_logical) return Type::Bool;
  if (op == Op::ToReal) return Type::Real;
  if (op == Op::ToInt) return Type::Int;
  return operands.back()->type;
}

const Array* get_bound_array(Value buffer) {
  return buffer->array != nullptr && buffer->array->state() == Array::State::Bound ? buffer->array : nullptr;
}

}  // namespace

Value Builder::real(double value) {
  return function_->constant(Type::Real, std::bit_cast<std::int64_t>(value));
}

Value Builder::append(Inst* inst) { return block_->emplace_back(inst); }

Value Builder::emit(Op op, Type type, std::vector<Value> operands) {
  return append(function_->create(op, type, std::move(operands)));
}

Value Builder::apply(Op op, std::vector<Value> operands, Tolerance tolerance) {
  if (Value folded = fold(*this, op, operands, tolerance)) return folded;
  const Type type = get_result_type(op, operands);
  Inst* inst = function_->create(op, type, std::move(operands));
  inst->tolerance = tolerance;
  return append(inst);
}

Value Builder::primitive(const abi::Primitive& primitive, std::vector<Value> operands, Tolerance tolerance) {
  if (Value folded = fold_primitive(*this, primitive, operands)) return folded;
  Inst* inst = function_->create(Op::Primitive, Type::Real, std::move(operands));
  inst->primitive = &primitive;
  inst->tolerance = tolerance;
  return append(inst);
}

Value Builder::alloc(Type type, Value size, Value fill) {
  return fill == nullptr ? emit(Op::Alloc, type, {size}) : emit(Op::Alloc, type, {size, fill});
}

Value Builder::cell(Value initial) {
  if (initial->is_constant()) return alloc(initial->type, integer(1), initial);
  Value cell = alloc(initial->type, integer(1));
  set(cell, initial);
  return cell;
}

void Builder::resize(Value buffer, Value size) { emit(Op::Resize, Type::Void, {buffer, size}); }

Value Builder::size(Value buffer) {
  if (const Array* array = get_bound_array(buffer)) return integer(array->size);
  return emit(Op::Size, Type::Int, {buffer});
}

Value Builder::load(Value buffer, Value index) {
  if (const Array* array = get_bound_array(buffer)) {
    // A load at a constant out-of-bounds index is unreachable: its bounds check fails first.
    const auto constant_index = array->range().lo == array->range().hi && !array->range().maybe_nan &&
                                        std::abs(array->range().lo) < 0x1p53
                                    ? std::optional<std::int64_t>(0)
                                    : get_constant_int(index);
    if (constant_index)
      return function_->constant(buffer->type, *constant_index >= 0 && *constant_index < array->size
                                                   ? array->integers()[*constant_index]
                                                   : 0);
  }
  return emit(Op::Load, buffer->type, {buffer, index});
}

void Builder::store(Value buffer, Value index, Value value) {
  emit(Op::Store, Type::Void, {buffer, index, value});
}

void Builder::add_to(Value buffer, Value index, Value value) {
  if (!value->is_real(0) && !value->is_int(0)) emit(Op::AddTo, Type::Void, {buffer, index, value});
}

void Builder::store_widened(Value buffer, Value index, Value value) {
  store(buffer, index, value->type == Type::Bool ? select(value, integer(1), integer(0)) : value);
}

Value Builder::load_narrowed(Value buffer, Value index, Type type) {
  Value loaded = load(buffer, index);
  return type == Type::Bool ? ne(loaded, integer(0)) : loaded;
}

void Builder::within(Block& block, const std::function<void()>& build) {
  Block* outer = std::exchange(block_, &block);
  build();
  block_ = outer;
}

void Builder::branch(Value condition, const std::function<void()>& then,
                     const std::function<void()>& otherwise) {
  if (condition->is_constant()) {
    if (const auto& side = condition->integer != 0 ? then : otherwise) side();
    return;
  }
  Inst* inst = function_->create(Op::If, Type::Void, {condition});
  if (then) within(inst->body, then);
  if (otherwise) within(inst->otherwise, otherwise);
  if (!inst->body.empty() || !inst->otherwise.empty()) append(inst);
}

void Builder::loop(Value count, const std::function<void(Value)>& body) {
  if (count->range.hi <= 0) return;
  Inst* inst = function_->create(Op::For, Type::Int, {count});
  within(inst->body, [&] { body(inst); });
  if (!inst->body.empty()) append(inst);
}

void Builder::loop_while(Value bool_cell, const std::function<void()>& body) {
  Inst* inst = function_->create(Op::While, Type::Void, {bool_cell});
  within(inst->body, body);
  append(inst);
}

void Builder::check(Value condition, abi::Status failure, std::int64_t site,
                    const std::vector<Value>& values) {
  if (condition->is_int(1)) return;
  Inst* inst = function_->create(Op::Check, Type::Void, {condition});
  inst->operands.append_range(values);
  inst->failure = failure;
  inst->site = site;
  append(inst);
}

Value Builder::call(const abi::Kernel& kernel, std::vector<Value> arguments, std::uint64_t written,
                    std::int64_t site, Type result) {
  Inst* inst = function_->create(Op::Call, result, std::move(arguments));
  inst->kernel = &kernel;
  inst->written = written;
  inst->site = site;
  return append(inst);
}

void Builder::call(int function, std::vector<Value> arguments, std::uint64_t written, std::int64_t site) {
  Inst* inst = function_->create(Op::Call, Type::Void, std::move(arguments));
  inst->id = function;
  inst->written = written;
  inst->site = site;
  append(inst);
}

Value Builder::function_ref(int function) {
  Inst* inst = function_->create(Op::FunctionRef, Type::Void);
  inst->id = function;
  return inst;
}

Value Builder::copy(const Inst& prototype, std::vector<Value> operands) {
  switch (prototype.op) {
    case Op::Primitive: return primitive(*prototype.primitive, std::move(operands), prototype.tolerance);
    case Op::Size: return size(operands[0]);
    case Op::Load: return load(operands[0], operands[1]);
    case Op::AddTo: add_to(operands[0], operands[1], operands[2]); return nullptr;
    case Op::Check:
      if (operands[0]->is_int(1)) return nullptr;
      break;
    default:
      if (prototype.is_pure()) return apply(prototype.op, std::move(operands), prototype.tolerance);
  }
  return append(function_->create_like(prototype, std::move(operands)));
}

}  // namespace ppc::ir
