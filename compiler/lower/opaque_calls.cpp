#include "compiler/lower/opaque_calls.h"

#include "compiler/ir/sizes.h"

namespace ppc::lower {

Tensor pack(ir::Builder& b, std::span<Tensor* const> parts) {
  Indices offsets{b.integer(0)};
  for (const Tensor* part : parts)
    offsets.push_back(ir::add_sizes(b, offsets.back(), compute_buffer_size(b, part->shape)));
  Tensor packed = allocate(b, ir::Type::Real, {offsets.back()}, false);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    Tensor destination = make_dense_view(b, packed.view.buffer, parts[k]->shape, parts[k]->is_matrix);
    destination.view.offset = offsets[k];
    destination.is_dense = parts.size() == 1;
    store(b, destination, *parts[k]);
    *parts[k] = std::move(destination);
  }
  return packed;
}

ir::Value value_with_derivatives(ir::Builder& b, const Tensor& row, std::span<const Tensor> directions) {
  const ir::Value value = element(b, row, {b.integer(0)});
  const ir::Value linear = b.cell(b.real(0));
  ir::Value first = b.integer(1);
  for (const Tensor& direction : directions) {
    for_each_index(b, direction, [&](const Indices& j) {
      const ir::Value derivative = element(b, row, {b.add(first, j[0])});
      b.add_to(linear, b.integer(0), b.mul(derivative, element(b, direction, j)));
    });
    first = b.add(first, direction.shape[0]);
  }
  return b.apply(ir::Op::Derived, {value, b.get(linear), b.real(1)});
}

}  // namespace ppc::lower
