#include "compiler/lower/declarations.h"

#include <limits>

#include "compiler/lower/analysis.h"
#include "compiler/lower/expressions.h"

namespace ppc::lower {
namespace {

/// Returns the value of an unassigned element: NaN, or as in Stan the minimum 32-bit int.
ir::Value get_unassigned_value(ir::Builder& b, ir::Type type) {
  return type == ir::Type::Real ? b.real(std::numeric_limits<double>::quiet_NaN())
                                : b.integer(std::numeric_limits<std::int32_t>::min());
}

Tensor declare_global(Emitter& b, const Field& field, const Tensor& declared, const Tensor* initial) {
  const ir::Value buffer = b.global(field.elements);
  b.resize(buffer, compute_buffer_size(b, declared.shape));
  const Tensor variable = make_dense_view(b, buffer, declared.shape, declared.is_matrix);
  store(b, variable, initial != nullptr ? *initial : scalar(get_unassigned_value(b, declared.type)));
  return variable;
}

Tensor declare_local(Emitter& b, const ast::Variable& variable, const Tensor& declared,
                     const Tensor* initial) {
  if (initial == nullptr)
    return allocate(b, declared.type, declared.shape, declared.is_matrix,
                    get_unassigned_value(b, declared.type));
  const bool is_shareable = !variable.reassigned && initial->ownership == Ownership::Stable;
  if (!is_shareable && initial->ownership != Ownership::Fresh) {
    Tensor result = allocate(b, declared.type, declared.shape, declared.is_matrix);
    store(b, result, *initial);
    if (!variable.reassigned) result.label = initial->label;
    return result;
  }
  // The declared sizes equal those of the initial value, and are more often constant.
  Tensor adopted = initial->is_dense
                       ? make_dense_view(b, initial->view.buffer, declared.shape, declared.is_matrix)
                       : *initial;
  adopted.shape = declared.shape;
  if (!variable.reassigned) adopted.label = initial->label;
  return adopted;
}

bool holds_data(const Frame& frame, const ast::Declaration& declaration) {
  const ast::Variable& variable = *declaration.variable;
  if (frame.locals_are_data) return true;
  if (!frame.context.in_library) return variable.type.base == ast::Base::Int;
  return !variable.reassigned && declaration.initial && is_data(frame, *declaration.initial);
}

/// Consumes the shapes of the leaves of `type` from the front of `shapes`. Their first `outer` sizes belong
/// to enclosing arrays.
Extent take_extent(const ast::SizedType& type, std::span<const Indices>& shapes, std::int64_t outer) {
  const Indices& shape = shapes.front();
  const std::int64_t depth = outer + std::ssize(type.array_sizes);
  Extent extent{&type, {shape.begin() + outer, shape.begin() + depth}};
  for (const ast::SizedType& field : type.fields) extent.fields.push_back(take_extent(field, shapes, depth));
  if (type.fields.empty()) {
    extent.inner_sizes = {shape.begin() + depth, shape.end()};
    shapes = shapes.subspan(1);
  }
  return extent;
}

}  // namespace

std::vector<Extent> Extent::leaves() const {
  if (fields.empty()) return {*this};
  std::vector<Extent> leaves;
  for (const Extent& field : fields) {
    for (Extent& leaf : field.leaves()) {
      leaf.array.insert_range(leaf.array.begin(), array);
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

Indices Extent::shape() const {
  Indices sizes = array;
  sizes.append_range(inner_sizes);
  return sizes;
}

Extent evaluate_extent(Frame& frame, const ast::SizedType& type) {
  const auto size_of = [&](const ast::ExprPtr& size) {
    return frame.context.at(size->span).checked_size(evaluate_tensor(frame, *size));
  };
  Extent extent{&type};
  for (const ast::ExprPtr& size : type.array_sizes) extent.array.push_back(size_of(size));
  for (const ast::ExprPtr& size : type.sizes) extent.inner_sizes.push_back(size_of(size));
  if (type.base == ast::Base::Matrix && extent.inner_sizes.size() == 1)
    extent.inner_sizes.push_back(extent.inner_sizes.front());
  for (const ast::SizedType& field : type.fields) extent.fields.push_back(evaluate_extent(frame, field));
  return extent;
}

Extent restore_extent(const ast::SizedType& type, std::span<const Indices> shapes) {
  return take_extent(type, shapes, 0);
}

void lower_declaration(Frame& frame, const ast::Declaration& declaration, const SourceSpan& span) {
  const Context context = frame.context.at(span);
  Emitter& b = context.b;
  const ast::Variable& variable = *declaration.variable;
  const std::vector<Extent> extents = evaluate_extent(frame, *declaration.type).leaves();
  const std::vector<ast::Type> types = get_leaf_types(variable.type);
  const Leaves initial =
      declaration.initial ? promote(b, evaluate(frame, *declaration.initial), variable.type) : Leaves{};

  Operand value{.is_data = holds_data(frame, declaration)};
  for (std::size_t k = 0; k < extents.size(); ++k) {
    const Tensor declared{.type = element_type(types[k]),
                          .shape = extents[k].shape(),
                          .is_matrix = extents[k].is_matrix(),
                          .label = {variable.name}};
    const Tensor* first = initial.empty() ? nullptr : &initial[k];
    if (first != nullptr) context.check_same_shape(declared, *first);
    if (first == nullptr) context.check_element_count(declared.shape);
    value.leaves.push_back(variable.origin == ast::Origin::TransformedData
                               ? declare_global(b, b.unit.storage.fields(variable)[k], declared, first)
                               : declare_local(b, variable, declared, first));
    if (variable.reassigned) value.leaves.back().ownership = Ownership::Mutable;
  }
  frame.bind(variable, std::move(value));
}

}  // namespace ppc::lower
