#include "compiler/lower/solvers/callback.h"

#include <algorithm>
#include <utility>

#include "compiler/autodiff/forward.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/rewriter.h"
#include "compiler/lower/message.h"
#include "compiler/lower/opaque_calls.h"
#include "ppc/error.h"
#include "stdlib/kernels/solvers/solve.h"

namespace ppc::lower {
namespace {

using ir::Type;
using ir::Value;

// The indices of a callback's parameters.
constexpr int kTime = 0;
constexpr int kComplement = solvers::kComplement - solvers::kTime;
constexpr int kInput = solvers::kInput - solvers::kTime;
constexpr int kOutput = solvers::kOutput - solvers::kTime;
constexpr int kParameters = solvers::kCaptures - solvers::kTime;

/// Constants and immutable globals are visible in every function, where the optimiser can specialise on them.
bool needs_no_capture(Value value) { return value->is_constant() || ir::is_read_only(value); }

/// Returns the width of a value and its derivatives. Rows for SIMD are padded to whole vectors, since loads
/// after masked stores are slow.
Value row_width(ir::Builder& b, Value directions, bool for_simd) {
  constexpr std::int64_t kMaxVectorWidth = abi::kAlignment / sizeof(double);
  const Value used = b.add(directions, b.integer(1));
  if (!for_simd) return used;
  const auto padded = [&](std::int64_t unit) {
    return b.mul(b.div(b.add(used, b.integer(unit - 1)), b.integer(unit)), b.integer(unit));
  };
  const auto fits = [&](std::int64_t lanes) { return b.le(used, b.integer(lanes)); };
  return b.select(fits(2), used, b.select(fits(4), padded(4), padded(kMaxVectorWidth)));
}

bool can_run_in_lanes(const ir::Function& function) {
  return !ir::contains(function.body, [](const ir::Inst* inst) {
    return inst->op == ir::Op::Call || inst->op == ir::Op::While;
  });
}

void declare_size(Value buffer, Value size) { buffer->integer = ir::get_constant_int(size).value_or(0); }

}  // namespace

Callback::Callback(const Context& context, const ast::Function& function, Signature signature, Value states,
                   Arguments arguments)
    : context_(context),
      function_(function),
      signature_(signature),
      states_(states),
      arguments_(std::move(arguments)) {
  pack_parameters();
  capture(parameters_.view.buffer);
  capture(parameters_.shape[0]);
  capture(states_);
  for (Operand& argument : arguments_) {
    for (Tensor& leaf : argument.leaves) {
      leaf = leaf.rank() > 0 && !leaf.is_strided() ? copy(context_.b, leaf) : leaf;
      for (const Value part : {leaf.value, leaf.view.buffer, leaf.view.offset}) capture(part);
      for (const Value size : leaf.shape) capture(size);
      for (const Value stride : leaf.view.strides) capture(stride);
    }
  }
}

void Callback::pack_parameters() {
  Emitter& b = context_.b;
  std::vector<Tensor*> varying;
  for (Operand& argument : arguments_) {
    for (Tensor& leaf : argument.leaves) {
      if (leaf.rank() == 0) leaf = scalar(element(b, leaf));
      if (!argument.is_data && leaf.type == Type::Real && context_.derivative_order > 0)
        varying.push_back(&leaf);
    }
  }
  parameters_ = pack(b, varying);
}

void Callback::capture(Value value) {
  if (value == nullptr || needs_no_capture(value)) return;
  if (!std::ranges::contains(captures_, value)) captures_.push_back(value);
}

Value Callback::map_to_callback(Emitter& b, Value value) const {
  if (value == nullptr) return nullptr;
  if (value->is_constant()) return b.function().constant(value->type, value->integer);
  if (needs_no_capture(value)) return b.function().global(value->id, *value->array);
  return b.function().params[kParameters + (std::ranges::find(captures_, value) - captures_.begin())];
}

Tensor Callback::map_to_callback(Emitter& b, const Tensor& tensor) const {
  Tensor result{.type = tensor.type,
                .is_matrix = tensor.is_matrix,
                .value = map_to_callback(b, tensor.value),
                .view = {map_to_callback(b, tensor.view.buffer), map_to_callback(b, tensor.view.offset)},
                .is_dense = tensor.is_dense,
                .ownership = Ownership::Stable};
  for (const Value size : tensor.shape) result.shape.push_back(map_to_callback(b, size));
  for (const Value stride : tensor.view.strides) result.view.strides.push_back(map_to_callback(b, stride));
  return result;
}

int Callback::add_function() {
  std::deque<ir::Function>& functions = context_.b.unit.output.module.functions;
  ir::Function& code = functions.emplace_back(function_.name);
  for (int k = kTime; k < kInput; ++k) code.add_scalar_param(Type::Real);
  for (int k = kInput; k < kParameters; ++k) code.add_buffer_param(Type::Real);
  for (const Value captured : captures_) {
    captured->is_buffer ? code.add_buffer_param(captured->type) : code.add_scalar_param(captured->type);
  }
  declare_size(code.params[kParameters], parameters_.shape[0]);
  return static_cast<int>(functions.size()) - 1;
}

/// Lowers the callback without derivatives, so rows have width 1.
int Callback::lower_body(int derivative_order, bool parameters_vary) {
  Unit& unit = context_.b.unit;
  const int function_index = add_function();
  ir::Function& code = unit.output.module.functions[function_index];
  Emitter b(unit, code);
  const Context context{.b = b,
                        .span = context_.span,
                        .function = context_.function,
                        .derivative_order = derivative_order,
                        .call_depth = context_.call_depth};
  const bool has_state = signature_ != Signature::PointAndComplement;
  const Tensor state = make_dense_view(b, code.params[kInput], {map_to_callback(b, states_)}, false);
  const Tensor output = make_dense_view(b, code.params[kOutput], has_state ? state.shape : Indices{}, false);
  declare_size(state.view.buffer, states_);
  declare_size(output.view.buffer, product(b, output.shape));

  Arguments arguments;
  if (signature_ != Signature::State) arguments.push_back({{scalar(code.params[kTime])}, true});
  arguments.push_back(has_state ? Operand{{state}} : Operand{{scalar(code.params[kComplement])}, true});
  for (const Operand& argument : arguments_) {
    Operand& passed = arguments.emplace_back(Leaves{}, argument.is_data || !parameters_vary);
    for (const Tensor& leaf : argument.leaves) passed.leaves.push_back(map_to_callback(b, leaf));
  }

  const int module_order = std::exchange(unit.options.derivative_order, derivative_order);
  const Tensor result = call_function(context, function_, std::move(arguments))[0];
  if (has_state) {
    context.check(b.eq(result.shape[0], state.shape[0]), abi::Status::Fatal, [&](Message& message) {
      message.add(function_.name).add(" returned ").add(result.shape[0]).add(" values, but must return ");
      message.add(state.shape[0]).add(", one for each unknown");
    });
  }
  store(b, output, result);
  unit.options.derivative_order = module_order;
  may_print_ |= ir::contains(code.body, [](const ir::Inst* inst) { return ir::is_observable(*inst); });
  return function_index;
}

Callback::Form Callback::values() {
  return {context_.b.function_ref(lower_body(0, false)), context_.b.integer(1)};
}

Callback::Form Callback::by_state() { return with_tangents({.state = true}); }

Callback::Form Callback::coupled(bool start_varies) {
  const Directions directions{.state = start_varies, .parameters = !parameters_.shape[0]->is_int(0)};
  return directions.state || directions.parameters ? with_tangents(directions) : values();
}

Callback::Form Callback::with_tangents(Directions directions) {
  ir::Module& module = context_.b.unit.output.module;
  // The callback might call the function that is being lowered, which is incomplete and cannot be
  // differentiated yet.
  if (function_.recursive && &context_.b.function() != &module.entry()) {
    throw_error_at(DiagnosticCode::Unsupported, context_.span,
                   "a solver inside a recursive function or another solver cannot differentiate the "
                   "recursive function " +
                       function_.name);
  }
  const int body = lower_body(1, directions.parameters);
  std::vector<int> differentiated{kInput, kOutput};
  if (directions.parameters) differentiated.push_back(kParameters);
  const int derivative = differentiate_forward(module, body, differentiated);
  // Both are inlined below, so their slots in the module are emptied.
  module.functions[body] = ir::Function("unused");
  const ir::Function tangent = std::exchange(module.functions[derivative], ir::Function("unused"));

  const auto width = [&](ir::Builder& b, Value states, Value parameters) {
    const Value count =
        b.add(directions.state ? states : b.integer(0), directions.parameters ? parameters : b.integer(0));
    return row_width(b, count, can_run_in_lanes(tangent));
  };
  const int function_index = add_function();
  Emitter b(context_.b.unit, module.functions[function_index]);
  emit_rows(b, tangent, directions,
            width(b, map_to_callback(b, states_), map_to_callback(b, parameters_.shape[0])));
  return {context_.b.function_ref(function_index), width(context_.b, states_, parameters_.shape[0])};
}

/// One loop over the columns, around a copy of `tangent`. The optimiser hoists the values, which all columns
/// share, and runs the rest in lanes.
void Callback::emit_rows(Emitter& b, const ir::Function& tangent, Directions directions, Value width) const {
  const std::vector<Value>& params = b.function().params;
  const Value inputs = map_to_callback(b, states_);
  const Value outputs = signature_ == Signature::PointAndComplement ? b.integer(1) : inputs;
  declare_size(params[kInput], b.mul(inputs, width));
  declare_size(params[kOutput], b.mul(outputs, width));
  b.loop(width, [&](Value column) {
    const auto tabulate = [&](Value count, const std::function<Value(Value)>& element) {
      const Value buffer = b.alloc(Type::Real, count);
      b.loop(count, [&](Value i) { b.store(buffer, i, element(i)); });
      return buffer;
    };
    const auto read_column = [&](Value column_index) {
      return tabulate(inputs,
                      [&](Value i) { return b.load(params[kInput], b.add(b.mul(i, width), column_index)); });
    };
    std::vector<Value> arguments = params;
    arguments[kInput] = read_column(b.integer(0));
    arguments.push_back(read_column(column));
    const Value values = arguments[kOutput] = b.alloc(Type::Real, outputs);
    const Value derivatives = arguments.emplace_back(b.alloc(Type::Real, outputs));
    if (directions.parameters) {
      const Value first = b.add(directions.state ? inputs : b.integer(0), b.integer(1));
      arguments.push_back(tabulate(map_to_callback(b, parameters_.shape[0]), [&](Value j) {
        return b.select(b.eq(column, b.add(first, j)), b.real(1), b.real(0));
      }));
    }

    ir::Rewriter inliner(b);
    for (std::size_t k = 0; k < arguments.size(); ++k) inliner.map(tangent.params[k], arguments[k]);
    inliner.rewrite(tangent.body);
    b.loop(outputs, [&](Value i) {
      const Value entry = b.select(b.eq(column, b.integer(0)), b.load(values, i), b.load(derivatives, i));
      b.store(params[kOutput], b.add(b.mul(i, width), column), entry);
    });
  });
}

}  // namespace ppc::lower
