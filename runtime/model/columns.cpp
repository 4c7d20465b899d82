#include "runtime/model/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "compiler/lower/tensor.h"
#include "ppc/error.h"

namespace ppc::model {
namespace {

using Shape = std::span<const std::int64_t>;
using ShapeGetter = Shape (lower::Storage::*)(const lower::Field&) const;

/// A variable or a tuple field. The first `outer_rank` dimensions of its leaf fields belong to the enclosing
/// arrays.
struct Part {
  const ast::Type& type;
  std::span<const lower::Field> fields;
  std::size_t outer_rank = 0;

  [[nodiscard]] Shape get_own_shape(const lower::Storage& storage, ShapeGetter get_shape) const {
    const Shape rest = (storage.*get_shape)(fields.front()).subspan(outer_rank);
    return type.fields.empty() ? rest : rest.first(type.array_rank);
  }

  [[nodiscard]] std::vector<Part> get_subparts() const {
    std::vector<Part> inner;
    std::span<const lower::Field> rest = fields;
    for (const ast::Type& field : type.fields) {
      const std::size_t count = lower::get_leaf_types(field).size();
      inner.push_back({field, rest.first(count), outer_rank + type.array_rank});
      rest = rest.subspan(count);
    }
    return inner;
  }
};

Part make_root_part(const ast::Declaration& declaration, const lower::Storage& storage) {
  return {declaration.variable->type, storage.fields(*declaration.variable)};
}

auto get_output_blocks(const ast::Program& program) {
  return std::array{std::pair{Block::Parameters, &program.parameters},
                    std::pair{Block::TransformedParameters, &program.transformed_parameters},
                    std::pair{Block::GeneratedQuantities, &program.generated_quantities}};
}

/// Returns the axes, fastest-varying first. A point stores an array's elements contiguously, with the last
/// array index fastest unless they are tuples.
std::vector<std::size_t> get_axis_order(std::size_t rank, const ast::Type& type, NameOrder order) {
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (order == NameOrder::Point && type.fields.empty())
    std::reverse(std::rotate(axes.begin(), axes.begin() + type.array_rank, axes.end()), axes.end());
  return axes;
}

void add_names(const lower::Storage& storage, ShapeGetter get_shape, NameOrder order, const Part& part,
               const std::string& prefix, std::vector<std::string>& names) {
  const Shape shape = part.get_own_shape(storage, get_shape);
  const auto is_empty = [&](const lower::Field& field) {
    return std::ranges::contains((storage.*get_shape)(field), 0);
  };
  if (std::ranges::all_of(part.fields, is_empty)) return;
  const std::vector<Part> inner = part.get_subparts();
  std::vector<std::int64_t> indices(shape.size(), 1);
  const std::vector<std::size_t> axes = get_axis_order(shape.size(), part.type, order);
  for (bool has_next = true; has_next;) {
    std::string name = shape.empty() ? prefix : fmt::format("{}.{}", prefix, fmt::join(indices, "."));
    for (std::size_t k = 0; k < inner.size(); ++k) {
      add_names(storage, get_shape, order, inner[k], fmt::format("{}:{}", name, k + 1), names);
    }
    if (inner.empty()) names.push_back(std::move(name));

    auto axis = axes.begin();
    while (axis != axes.end() && ++indices[*axis] > shape[*axis]) indices[*axis++] = 1;
    has_next = axis != axes.end();
  }
}

/// Appends the names of the elements of an imputed variable that have coordinates.
void add_missing_names(const lower::Storage& storage, NameOrder order, const lower::Field& field,
                       std::vector<std::string>& names) {
  const Shape shape = storage.shape(field);
  const std::vector<std::size_t> axes = get_axis_order(shape.size(), field.type, NameOrder::Point);
  std::vector<std::vector<std::int64_t>> elements;
  for (std::int64_t position :
       std::span(field.missing_positions->integers(), field.missing_positions->size)) {
    std::vector<std::int64_t>& indices = elements.emplace_back(shape.size());
    for (const std::size_t axis : axes)
      indices[axis] = std::exchange(position, position / shape[axis]) % shape[axis] + 1;
  }
  if (order == NameOrder::Stan) {
    std::ranges::sort(elements, [](const auto& a, const auto& b) {
      return std::ranges::lexicographical_compare(std::views::reverse(a), std::views::reverse(b));
    });
  }
  for (const auto& indices : elements)
    names.push_back(fmt::format("{}.{}", field.name, fmt::join(indices, ".")));
}

void add_block_names(const lower::Storage& storage, ShapeGetter get_shape, NameOrder order,
                     const ast::Block& block, std::vector<std::string>& names) {
  for (const ast::Declaration* declaration : lower::declarations(block)) {
    const lower::Field& field = storage.fields(*declaration->variable).front();
    if (field.missing_positions && get_shape == &lower::Storage::get_unconstrained_shape) {
      add_missing_names(storage, order, field, names);
      continue;
    }
    add_names(storage, get_shape, order, make_root_part(*declaration, storage), declaration->variable->name,
              names);
  }
}

/// Appends the arrays of `part`, which starts at `first_column`, and returns its column count.
std::size_t add_arrays(const lower::Storage& storage, const Part& part, std::size_t first_column,
                       std::vector<OutputArray>& arrays) {
  const std::size_t first_array = arrays.size();
  std::size_t stride = 0;
  for (const Part& inner : part.get_subparts())
    stride += add_arrays(storage, inner, first_column + stride, arrays);
  if (part.type.fields.empty()) {
    const lower::Field& field = part.fields.front();
    const Shape shape = storage.shape(field);
    arrays.push_back({field.name,
                      field.type.base == ast::Base::Int,
                      {shape.begin(), shape.end()},
                      first_column,
                      std::vector<std::int64_t>(shape.size())});
    stride = 1;
  }
  const Shape axes = part.get_own_shape(storage, &lower::Storage::shape);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    for (OutputArray& array : std::span(arrays).subspan(first_array)) {
      array.strides[part.outer_rank + axis] = static_cast<std::int64_t>(stride);
    }
    stride *= axes[axis];
  }
  return stride;
}

/// Counts in floating point, to avoid overflow.
void check_column_limit(const ast::Program& program, const lower::Storage& storage) {
  constexpr double kMaxColumnCount = 10'000'000;
  double count = 0;
  for (const auto& [kind, block] : get_output_blocks(program)) {
    for (const ast::Declaration* declaration : lower::declarations(*block)) {
      for (const lower::Field& field : storage.fields(*declaration->variable)) {
        const Shape shape = storage.shape(field);
        count += std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
      }
      if (count <= kMaxColumnCount) continue;
      throw_error_at(DiagnosticCode::Limit, declaration->variable->span,
                     fmt::format("with `{}`, each draw has {} values, which is past the limit of {}",
                                 declaration->variable->name, count, kMaxColumnCount),
                     "check its sizes, or make it a local variable if it need not be saved");
    }
  }
}

void gather_axis(const OutputArray& array, std::size_t axis, const double* first,
                 std::vector<double>& reals) {
  if (axis == array.shape.size()) return reals.push_back(*first);
  for (std::int64_t i = 0; i < array.shape[axis]; ++i)
    gather_axis(array, axis + 1, first + i * array.strides[axis], reals);
}

}  // namespace

std::vector<OutputVariable> lay_out_variables(const ast::Program& program, const lower::Storage& storage) {
  check_column_limit(program, storage);
  std::vector<OutputVariable> variables;
  std::size_t next = 0;
  for (const auto& [kind, block] : get_output_blocks(program)) {
    for (const ast::Declaration* declaration : lower::declarations(*block)) {
      OutputVariable variable{declaration->variable->name, kind, next};
      variable.column_count =
          add_arrays(storage, make_root_part(*declaration, storage), next, variable.arrays);
      next += variable.column_count;
      variables.push_back(std::move(variable));
    }
  }
  return variables;
}

std::size_t count_columns(std::span<const OutputVariable> variables, Block last) {
  return std::transform_reduce(variables.begin(), variables.end(), std::size_t{0}, std::plus{},
                               [&](const OutputVariable& v) { return v.block <= last ? v.column_count : 0; });
}

std::vector<std::string> get_column_names(const ast::Program& program, const lower::Storage& storage) {
  std::vector<std::string> names;
  for (const auto& [kind, block] : get_output_blocks(program))
    add_block_names(storage, &lower::Storage::shape, NameOrder::Stan, *block, names);
  return names;
}

std::vector<std::string> get_coordinate_names(const ast::Program& program, const lower::Storage& storage,
                                              NameOrder order) {
  std::vector<std::string> names;
  add_block_names(storage, &lower::Storage::get_unconstrained_shape, order, program.parameters, names);
  return names;
}

DataValue gather_array(const OutputArray& array, std::span<const double> columns) {
  DataValue value{.shape = array.shape};
  if (!std::ranges::contains(array.shape, 0))
    gather_axis(array, 0, &columns[array.first_column], value.reals);
  return value;
}

}  // namespace ppc::model
