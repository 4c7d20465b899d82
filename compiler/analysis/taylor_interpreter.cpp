#include "compiler/analysis/taylor_interpreter.h"

#include <boost/container/small_vector.hpp>

#include "compiler/analysis/coordinate_roles.h"
#include "compiler/ir/evaluate.h"
#include "ppc/error.h"
#include "stdlib/kernels/call_primitive.h"

namespace ppc::analysis {

using ir::Inst;
using ir::Op;
using ir::Type;

TaylorInterpreter::TaylorInterpreter(const ir::Function& density, const NativeEnvironment& environment,
                                     ExpressionGraph& graph, RecurrenceTable& recurrences,
                                     const std::atomic<bool>* cancel)
    : density_(density),
      environment_(environment),
      graph_(graph),
      recurrences_(recurrences),
      cancel_(cancel),
      registers_(density.size()) {
  ir::walk(density.body, [&](const Inst* inst) {
    for (const Inst* operand : inst->operands) {
      if (!operand->is_constant()) continue;
      get(operand).integer = operand->integer;
      get(operand).real.value =
          operand->type == Type::Real ? operand->real : static_cast<double>(operand->integer);
    }
  });
  find_writers(density.body, nullptr, ir::count_uses(density));
}

void TaylorInterpreter::find_writers(const ir::Block& block, const Inst* loop,
                                     const ir::InstMap<int>& use_counts) {
  for (const Inst* inst : block) {
    if (inst->is_region()) {
      find_writers(inst->body, inst->is_loop() ? inst : loop, use_counts);
      find_writers(inst->otherwise, loop, use_counts);
    }
    if (loop == nullptr || !inst->is_access() || inst->operand(0)->type != Type::Real) continue;
    const auto is_loaded = [&](const Inst* other) {
      return other->op == Op::Load && other->operand(0) == inst->operand(0);
    };
    if (inst->op == Op::Load || !ir::contains(loop->body, is_loaded)) continue;
    writers_[inst] = {std::uint64_t{1} << (writer_count_++ % 64),
                      inst->op == Op::AddTo || use_counts(inst->operand(2)) > 1};
  }
}

void TaylorInterpreter::run(std::vector<TaylorModel> point, TermSink on_term) {
  get(density_.get_param(ir::ParamRole::Point)).reals = std::move(point);
  get(density_.get_param(ir::ParamRole::LogDensity)).reals.assign(1, {});
  on_term_ = std::move(on_term);
  matrix_product_work = 0;
  step_count_ = algebra_.work = 0;
  recurrences_.begin_trace();
  run_block(density_.body);
}

void TaylorInterpreter::count_steps(std::int64_t count) {
  constexpr std::int64_t kMaxWorkPerStep = 20;
  constexpr std::int64_t kBaseWork = 1'000'000;
  constexpr std::size_t kMaxNodeCount = 1'000'000;
  step_count_ += count;
  if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) throw Cancelled();
  if (algebra_.work > kBaseWork + kMaxWorkPerStep * step_count_ || graph_.size() > kMaxNodeCount)
    throw AnalysisFailure();
}

void TaylorInterpreter::run_block(const ir::Block& block) {
  count_steps(std::ssize(block));
  for (const Inst* inst : block) run_instruction(inst);
}

void TaylorInterpreter::run_instruction(const Inst* inst) {
  switch (inst->op) {
    case Op::Alloc:
      resize_buffer(inst, 0, {});
      if (inst->operands.size() == 1) return resize_buffer(inst, get(inst->operand(0)).integer, {});
      return resize_buffer(inst, get(inst->operand(0)).integer, get(inst->operand(1)));
    case Op::Resize: return resize_buffer(inst->operand(0), get(inst->operand(1)).integer, {});
    case Op::Load:
    case Op::Store:
    case Op::AddTo: return run_access(inst);
    case Op::If: return run_block(get(inst->operand(0)).real.value != 0 ? inst->body : inst->otherwise);
    case Op::For:
    case Op::While: return run_loop(inst);
    case Op::Call: return is_matrix_product(inst) ? run_matrix_product(inst) : run_native_call(inst);
    default:
      if (inst->type == Type::Int) {
        get(inst).integer = compute_integer(inst);
      } else {
        get(inst).real = compute_real(inst);
      }
  }
}

void TaylorInterpreter::run_loop(const Inst* loop) {
  constexpr std::int64_t kMaxWhileIterations = 10'000'000;
  std::int64_t& index = get(loop).integer;
  const Register& control = get(loop->operand(0));
  for (index = 0; loop->op == Op::For ? index < control.integer : control.reals[0].value != 0; ++index) {
    if (loop->op == Op::While && index == kMaxWhileIterations) throw AnalysisFailure();
    run_block(loop->body);
  }
}

std::int64_t TaylorInterpreter::get_size(const Inst* buffer) {
  if (buffer->op == Op::Global) return buffer->array->size;
  return buffer->type == Type::Int ? std::ssize(get(buffer).integers) : std::ssize(get(buffer).reals);
}

void TaylorInterpreter::resize_buffer(const Inst* buffer, std::int64_t size, const Register& fill) {
  constexpr std::int64_t kMaxSize = 20'000'000;
  if (size < 0 || size > kMaxSize) throw AnalysisFailure();
  if (buffer->type == Type::Int) return get(buffer).integers.resize(size, fill.integer);
  get(buffer).reals.resize(size, fill.real);
}

TaylorModel TaylorInterpreter::load_real(const Inst* buffer, std::int64_t index) {
  if (buffer->op != Op::Global) return get(buffer).reals[index];
  const ir::Array& array = *buffer->array;
  return {.value = buffer->type == Type::Real ? array.reals()[index]
                                              : static_cast<double>(array.integers()[index])};
}

void TaylorInterpreter::run_access(const Inst* inst) {
  const Inst* buffer = inst->operand(0);
  const std::int64_t index = get(inst->operand(1)).integer;
  const bool is_global = buffer->op == Op::Global;
  if (index < 0 || index >= get_size(buffer) || (is_global && inst->op != Op::Load)) throw AnalysisFailure();
  if (inst->op == Op::Load) {
    if (buffer->type == Type::Int) {
      get(inst).integer = is_global ? buffer->array->integers()[index] : get(buffer).integers[index];
    } else {
      get(inst).real = load_real(buffer, index);
    }
    return;
  }
  Register& operand = get(inst->operand(2));
  if (buffer->type == Type::Int) {
    std::int64_t& element = get(buffer).integers[index];
    element = *ir::evaluate_integer(Op::Add, inst->op == Op::AddTo ? element : 0, operand.integer);
    return;
  }
  TaylorModel& element = get(buffer).reals[index];
  if (buffer == density_.get_param(ir::ParamRole::LogDensity)) {
    if (operand.real.has_latents()) on_term_(operand.real);
    element.value = (inst->op == Op::AddTo ? element.value : 0) + operand.real.value;
  } else if (inst->op == Op::AddTo) {
    element = algebra_.add(std::move(element), operand.real);
    record_write(inst, element, element);
  } else {
    record_write(inst, operand.real, element);
    element = operand.real;
  }
}

void TaylorInterpreter::record_write(const Inst* inst, TaylorModel& value, const TaylorModel& old_element) {
  const Writer& writer = writers_(inst);
  if (writer.bit == 0 || !value.has_latents() || !value.is_affine || !value.base->is_affine) return;
  const auto is_descendant = [&](const TaylorModel& model) {
    return model.base && (model.base->lineage & writer.bit) != 0;
  };
  const bool is_recurrent = is_descendant(value) && (writer.is_value_shared || !is_descendant(old_element));
  recurrences_.record_write(value, writer.bit, is_recurrent, algebra_, graph_);
}

void TaylorInterpreter::run_matrix_product(const Inst* call) {
  const auto get_argument = [&](std::size_t k) { return get(call->operand(k)).integer; };
  const auto load_entry = [&](std::size_t matrix, std::int64_t row, std::int64_t column) {
    if (get_argument(8 + matrix) != 0) std::swap(row, column);
    const std::int64_t index = row + column * get_argument(3 * matrix + 1);
    if (index >= get_size(call->operand(3 * matrix))) throw AnalysisFailure();
    return load_real(call->operand(3 * matrix), index);
  };
  const std::int64_t row_count = get_argument(1);
  const std::int64_t inner_count = get_argument(get_argument(9) != 0 ? 4 : 5);
  for (std::int64_t k = 0; k < row_count * get_argument(2); ++k) {
    count_steps(inner_count);
    matrix_product_work += static_cast<double>(inner_count);
    TaylorModel& sum = get(call->operand(0)).reals.at(k);
    for (std::int64_t j = 0; j < inner_count; ++j) {
      sum = algebra_.add(std::move(sum),
                         algebra_.multiply(load_entry(1, k % row_count, j), load_entry(2, j, k / row_count)));
    }
  }
}

void TaylorInterpreter::run_native_call(const Inst* call) {
  const std::size_t count = call->operands.size();
  std::vector<abi::Slot> slots(count + 1);
  std::vector<abi::Span> spans(count);
  std::vector<std::vector<abi::Slot>> elements(count);
  for (std::size_t k = 0; k < count; ++k) {
    const Inst* operand = call->operand(k);
    const auto create_slot = [&](std::int64_t integer, double real) {
      if (operand->type == Type::Real) return abi::Slot{.real = real};
      return abi::Slot{.integer = operand->type == Type::Int ? integer : static_cast<std::int64_t>(real)};
    };
    const Register& source = get(operand);
    if (operand->op == Op::FunctionRef) {
      slots[k].function = environment_.functions[operand->id];
    } else if (operand->is_buffer) {
      for (const std::int64_t integer : source.integers) elements[k].push_back(create_slot(integer, 0));
      for (const TaylorModel& real : source.reals) elements[k].push_back(create_slot(0, real.value));
      spans[k] = {operand->op == Op::Global ? operand->array->data : elements[k].data(), get_size(operand)};
      slots[k].span = &spans[k];
    } else {
      slots[k] = create_slot(source.integer, source.real.value);
    }
  }
  const abi::Entry entry = call->kernel != nullptr ? call->kernel->entry : environment_.functions[call->id];
  if (entry(*environment_.context, slots.data()) != abi::Status::Ok) throw AnalysisFailure();
  algebra_.is_exact = false;

  if (call->type == Type::Real) get(call).real = {.value = slots[0].real};
  if (call->type == Type::Int) get(call).integer = slots[0].integer;
  for (std::size_t k = 0; k < count; ++k) {
    if (!call->writes(k)) continue;
    Register& output = get(call->operand(k));
    if (call->operand(k)->type == Type::Int) {
      output.integers.assign_range(std::span(spans[k].integers(), spans[k].size));
    } else {
      output.reals.clear();
      for (const double value : std::span(spans[k].reals(), spans[k].size))
        output.reals.push_back({.value = value});
    }
  }
}

std::int64_t TaylorInterpreter::compute_integer(const Inst* inst) {
  const Register& first = get(inst->operand(0));
  switch (inst->op) {
    case Op::Size: return get_size(inst->operand(0));
    case Op::ToInt: return ir::saturate_to_integer(first.real.value);
    case Op::Select: return get(inst->operand(first.real.value != 0 ? 1 : 2)).integer;
    default: return *ir::evaluate_integer(inst->op, first.integer, get(inst->operands.back()).integer);
  }
}

TaylorModel TaylorInterpreter::compute_real(const Inst* inst) {
  boost::container::small_vector<const TaylorModel*, 8> operands;
  for (const Inst* operand : inst->operands) operands.push_back(&get(operand).real);
  if (operands.empty()) return {.value = abi::call_primitive(inst->primitive->address, 0, nullptr, 1)};
  const TaylorModel& x = *operands.front();
  const TaylorModel& y = *operands.back();
  const auto apply_logical = [&](bool result) {
    return algebra_.apply_opaque({inst->op}, operands, result ? 1 : 0);
  };
  if (inst->is_comparison()) {
    if (inst->operand(0)->type != Type::Int)
      return apply_logical(ir::evaluate_comparison(inst->op, x.value, y.value));
    return apply_logical(
        ir::evaluate_comparison(inst->op, get(inst->operand(0)).integer, get(inst->operand(1)).integer));
  }
  switch (inst->op) {
    case Op::Add: return algebra_.add(x, y);
    case Op::Sub: return algebra_.add(x, TaylorAlgebra::scale(y, -1));
    case Op::Scale: return x.value == 0 ? TaylorModel{} : algebra_.multiply(x, y);
    case Op::Mul: return algebra_.multiply(x, y);
    case Op::Div: return algebra_.divide(x, y);
    case Op::ToReal: return {.value = static_cast<double>(get(inst->operand(0)).integer)};
    case Op::And: return apply_logical(x.value != 0 && y.value != 0);
    case Op::Or: return apply_logical(x.value != 0 || y.value != 0);
    case Op::Not: return apply_logical(x.value == 0);
    case Op::Derived: return algebra_.apply_derived(operands);
    case Op::Select: {
      const TaylorModel& selected = *operands[x.value != 0 ? 1 : 2];
      if (!x.base || std::ranges::any_of(operands, &TaylorModel::has_latents)) return selected;
      return algebra_.apply_opaque({Op::Select}, operands, selected.value);
    }
    case Op::Primitive: {
      std::array<double, abi::kMaxPrimitiveArity> arguments{};
      std::ranges::transform(operands, arguments.begin(), &TaylorModel::value);
      const abi::Primitive* primitive = inst->primitive;
      return algebra_.apply_opaque(
          {.op = Op::Primitive, .primitive = primitive}, operands,
          abi::call_primitive(primitive->address, primitive->arity, arguments.data(), 1));
    }
    default: return algebra_.apply_unary(inst->op, x);
  }
}

}  // namespace ppc::analysis
