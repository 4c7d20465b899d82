#include "compiler/lower/recursion.h"

#include <algorithm>

#include "compiler/lower/target.h"
#include "ppc/error.h"

namespace ppc::lower {
namespace {

bool uses_target(const ast::Function& function) {
  return function.name.ends_with("_lp") || function.name.ends_with("_jacobian");
}

bool is_int(const ast::Type& leaf) { return leaf.is_scalar() && leaf.base == ast::Base::Int; }

Tensor add_leaf_parameter(Emitter& b, const ast::Type& leaf) {
  if (is_int(leaf)) return scalar(b.function().add_scalar_param(ir::Type::Int));
  const ir::Value buffer = b.function().add_buffer_param(element_type(leaf));
  Indices shape(leaf.rank());
  for (ir::Value& size : shape) size = b.function().add_scalar_param(ir::Type::Int);
  return load_if_scalar(b, make_dense_view(b, buffer, std::move(shape), leaf.base == ast::Base::Matrix));
}

void define(Unit& unit, const Unit::Instance& instance) {
  const auto& [definition, drop_constants, derivative_order, are_data] = instance;
  const ast::Function& function = *definition;
  ir::Function& code = unit.output.module.functions.emplace_back(function.name);
  Emitter b(unit, code);
  std::vector<std::pair<ir::Value, ir::Value>> outputs;
  for (const ast::Type& leaf : get_leaf_types(function.result)) {
    const ir::Value elements = code.add_buffer_param(element_type(leaf));
    outputs.emplace_back(elements, code.add_buffer_param(ir::Type::Int));
  }
  const ir::Value added = uses_target(function) ? code.add_buffer_param(ir::Type::Real) : nullptr;
  if (added != nullptr) b.earlier_target = b.get(code.add_buffer_param(ir::Type::Real));
  b.target = b.cell(b.real(0));
  Arguments arguments;
  for (std::size_t k = 0; k < are_data.size(); ++k) {
    arguments.push_back({.is_data = are_data[k]});
    for (const ast::Type& leaf : get_leaf_types(function.arguments[k]->type))
      arguments[k].leaves.push_back(add_leaf_parameter(b, leaf));
  }

  const Context context{
      .b = b, .span = function.span, .drop_constants = drop_constants, .derivative_order = derivative_order};
  const Leaves result = function.recursive ? inline_body(context, function, std::move(arguments))
                                           : call_function(context, function, std::move(arguments));
  for (std::size_t k = 0; k < result.size(); ++k) {
    const auto [elements, sizes] = outputs[k];
    const Indices& shape = result[k].shape;
    if (!shape.empty()) b.resize(elements, compute_buffer_size(b, shape));
    for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
      b.store(sizes, b.integer(axis), shape[axis]);
    store(b, make_dense_view(b, elements, shape, result[k].is_matrix), result[k]);
  }
  if (added != nullptr) b.set(added, b.get(b.target));
}

int instantiate(Unit& unit, const Unit::Instance& instance) {
  const auto [entry, is_new] =
      unit.instances.try_emplace(instance, static_cast<int>(unit.output.module.functions.size()));
  if (is_new) define(unit, instance);
  return entry->second;
}

void append_leaf_operands(Emitter& b, const Tensor& leaf, std::vector<ir::Value>& operands) {
  if (leaf.rank() == 0 && leaf.type == ir::Type::Int) return operands.push_back(leaf.value);
  // The callee may assume that its buffers are distinct.
  const bool is_shared = std::ranges::contains(operands, leaf.view.buffer);
  operands.push_back((is_shared ? copy(b, leaf) : make_contiguous(b, leaf)).view.buffer);
  operands.append_range(leaf.shape);
}

}  // namespace

void define_entry(Unit& unit, const ast::Function& function) {
  if (uses_target(function)) {
    throw_error_at(DiagnosticCode::Argument, function.span,
                   "a function that changes the target can be called only by a model");
  }
  define(unit, {&function, false, 0, std::vector(function.arguments.size(), true)});
}

Leaves call_recursive(const Context& context, const ast::Function& function, const Arguments& arguments) {
  constexpr std::size_t kMaxLeafCount = 31;
  Emitter& b = context.b;
  const std::vector<ast::Type> types = get_leaf_types(function.result);
  if (types.size() > kMaxLeafCount) {
    throw_error_at(DiagnosticCode::Limit, function.span, "a recursive function can return at most 31 fields");
  }
  std::vector<ir::Value> operands;
  for (const ast::Type& leaf : types) {
    operands.push_back(b.alloc(element_type(leaf), b.integer(leaf.is_scalar() ? 1 : 0)));
    operands.push_back(b.alloc(ir::Type::Int, b.integer(leaf.rank())));
  }
  const ir::Value added = uses_target(function) ? operands.emplace_back(b.cell(b.real(0))) : nullptr;
  const std::uint64_t written = (std::uint64_t{1} << operands.size()) - 1;
  if (added != nullptr) operands.push_back(b.cell(get_current_target(b)));
  for (const Operand& argument : arguments) {
    for (const Tensor& leaf : argument.leaves) append_leaf_operands(b, leaf, operands);
  }
  std::vector<bool> are_data;
  for (const Operand& argument : arguments) are_data.push_back(argument.is_data);
  b.call(instantiate(b.unit, {&function, context.drop_constants, context.derivative_order, are_data}),
         operands, written, context.site());

  if (added != nullptr) b.add_to(b.target, b.integer(0), b.get(added));
  Leaves result;
  for (std::size_t k = 0; k < types.size(); ++k) {
    Indices shape;
    for (int axis = 0; axis < types[k].rank(); ++axis)
      shape.push_back(b.load(operands[2 * k + 1], b.integer(axis)));
    result.push_back(
        load_if_scalar(b, make_dense_view(b, operands[2 * k], shape, types[k].base == ast::Base::Matrix)));
  }
  return result;
}

}  // namespace ppc::lower
