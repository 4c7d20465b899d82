#include "compiler/lower/tensor.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "compiler/ir/sizes.h"

namespace ppc::lower {
namespace {

/// The axes from the slowest to the fastest.
std::vector<std::size_t> storage_order(std::size_t rank, bool is_matrix) {
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (is_matrix) std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

}  // namespace

std::vector<ast::Type> get_leaf_types(const ast::Type& type) {
  if (type.base == ast::Base::Void) return {};
  if (type.base != ast::Base::Tuple) return {type};
  std::vector<ast::Type> leaves;
  for (const ast::Type& field : type.fields) {
    for (ast::Type& leaf : get_leaf_types(field)) {
      leaf.array_rank += type.array_rank;
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

ir::Type element_type(const ast::Type& leaf) {
  return leaf.base == ast::Base::Int ? ir::Type::Int : ir::Type::Real;
}

Tensor scalar(ir::Value value) {
  return {.type = value->type, .value = value, .ownership = Ownership::Stable};
}

ir::Value product(ir::Builder& b, const Indices& factors) {
  ir::Value result = b.integer(1);
  for (const ir::Value factor : factors) result = b.mul(result, factor);
  return result;
}

ir::Value compute_buffer_size(ir::Builder& b, const Indices& shape) {
  ir::Value buffer_size = b.integer(1);
  for (const ir::Value size : shape) buffer_size = ir::multiply_sizes(b, buffer_size, size);
  return buffer_size;
}

Tensor make_dense_view(ir::Builder& b, ir::Value buffer, Indices shape, bool is_matrix) {
  Indices strides(shape.size(), b.integer(1));
  const std::vector<std::size_t> axes = storage_order(shape.size(), is_matrix);
  for (std::size_t k = axes.size(); k > 1; --k) {
    strides[axes[k - 2]] = b.mul(strides[axes[k - 1]], shape[axes[k - 1]]);
  }
  return {.type = buffer->type,
          .shape = std::move(shape),
          .is_matrix = is_matrix,
          .view = {buffer, b.integer(0), std::move(strides)},
          .is_dense = true,
          .ownership = Ownership::Stable};
}

Tensor allocate(ir::Builder& b, ir::Type type, Indices shape, bool is_matrix, ir::Value fill) {
  const ir::Value buffer = b.alloc(type, compute_buffer_size(b, shape), fill);
  Tensor tensor = make_dense_view(b, buffer, std::move(shape), is_matrix);
  tensor.ownership = Ownership::Fresh;
  return tensor;
}

ir::Value position(ir::Builder& b, const Tensor& tensor, const Indices& indices) {
  if (tensor.locate) return tensor.locate(indices);
  ir::Value at = tensor.view.offset;
  for (const std::size_t axis : storage_order(tensor.rank(), tensor.is_matrix)) {
    at = b.add(at, b.mul(indices[axis], tensor.view.strides[axis]));
  }
  return at;
}

ir::Value element(ir::Builder& b, const Tensor& tensor, const Indices& indices) {
  if (tensor.value != nullptr) return tensor.value;
  if (tensor.compute) return tensor.compute(indices);
  return b.load(tensor.view.buffer, position(b, tensor, indices));
}

Tensor load_if_scalar(ir::Builder& b, Tensor tensor) {
  if (tensor.rank() > 0 || tensor.value != nullptr) return tensor;
  Tensor read = scalar(element(b, tensor));
  read.label = std::move(tensor.label);
  return read;
}

void for_each_index(ir::Builder& b, const Tensor& tensor, const std::function<void(const Indices&)>& body) {
  const std::vector<std::size_t> axes = storage_order(tensor.rank(), tensor.is_matrix);
  Indices indices(axes.size());
  const std::function<void(std::size_t)> nest = [&](std::size_t depth) {
    if (depth == axes.size()) return body(indices);
    b.loop(tensor.shape[axes[depth]], [&](ir::Value index) {
      indices[axes[depth]] = index;
      nest(depth + 1);
    });
  };
  nest(0);
}

void store(ir::Builder& b, const Tensor& destination, const Tensor& source) {
  for_each_index(b, destination, [&](const Indices& at) {
    ir::Value value = element(b, source, at);
    if (value->type != destination.type) value = b.to_real(value);
    b.store(destination.view.buffer, position(b, destination, at), value);
  });
}

Tensor copy(ir::Builder& b, const Tensor& tensor) {
  Tensor result = allocate(b, tensor.type, tensor.shape, tensor.is_matrix);
  store(b, result, tensor);
  result.label = tensor.label;
  return result;
}

Tensor materialize_if_expensive(ir::Builder& b, const Tensor& tensor) {
  return tensor.is_cheap ? tensor : copy(b, tensor);
}

Tensor make_contiguous(ir::Builder& b, const Tensor& tensor) {
  return tensor.is_dense ? tensor : copy(b, tensor);
}

Tensor flatten(ir::Builder& b, const Tensor& tensor) {
  if (tensor.rank() == 1) return tensor;
  const Tensor stored = make_contiguous(b, tensor);
  Tensor flat = make_dense_view(b, stored.view.buffer, {product(b, tensor.shape)}, false);
  flat.ownership = stored.ownership;
  return flat;
}

Tensor elementwise(ir::Builder& b, ir::Type type, std::vector<Tensor> operands,
                   std::function<ir::Value(const std::vector<Tensor>&, const Indices&)> compute) {
  Tensor result{.type = type, .is_cheap = false};
  for (Tensor& operand : operands) {
    operand = load_if_scalar(b, std::move(operand));
    if (result.shape.empty()) result.shape = operand.shape;
    result.is_matrix |= operand.is_matrix;
    std::ranges::copy(operand.reads(), std::back_inserter(result.sources));
  }
  if (result.shape.empty()) return scalar(compute(operands, {}));
  // Shared, so that copying a deep expression does not copy the whole tree.
  auto shared = std::make_shared<const std::vector<Tensor>>(std::move(operands));
  result.compute = [shared, compute = std::move(compute)](const Indices& at) { return compute(*shared, at); };
  return result;
}

Tensor convert(ir::Builder& b, const Tensor& tensor, ir::Op op) {
  Tensor result = elementwise(b, op == ir::Op::ToReal ? ir::Type::Real : tensor.type, {tensor},
                              [&b, op](const std::vector<Tensor>& operands, const Indices& at) {
                                return b.apply(op, {element(b, operands[0], at)});
                              });
  result.is_cheap = tensor.is_cheap;
  result.label = tensor.label;
  return result;
}

Tensor to_real(ir::Builder& b, const Tensor& tensor) {
  return tensor.type == ir::Type::Real ? tensor : convert(b, tensor, ir::Op::ToReal);
}

Leaves promote(ir::Builder& b, Leaves leaves, const ast::Type& type) {
  const std::vector<ast::Type> types = get_leaf_types(type);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    if (leaves[k].type != element_type(types[k])) leaves[k] = to_real(b, leaves[k]);
  }
  return leaves;
}

}  // namespace ppc::lower
