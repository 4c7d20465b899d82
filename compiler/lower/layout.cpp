#include "compiler/lower/layout.h"

#include "compiler/lower/constraints.h"

namespace ppc::lower {
namespace {

/// Returns the strides of dense axes whose fastest has stride `step`, and multiplies `step` by their element
/// count.
Indices dense_strides(ir::Builder& b, const Indices& sizes, bool first_is_fastest, ir::Value& step) {
  Indices strides(sizes.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const std::size_t axis = first_is_fastest ? k : sizes.size() - 1 - k;
    strides[axis] = step;
    step = b.mul(step, sizes[axis]);
  }
  return strides;
}

void prepend(Indices& list, const Indices& front) { list.insert_range(list.begin(), front); }

}  // namespace

Layout::Placement Layout::place_leaf(const Context& context, const Extent& extent) const {
  Emitter& b = context.b;
  const Indices inner_sizes =
      order_ == Order::Columns ? extent.inner_sizes : get_unconstrained_sizes(context, extent);
  Tensor leaf{.type = buffer_ != nullptr ? buffer_->type : ir::Type::Real,
              .shape = inner_sizes,
              .is_matrix = inner_sizes.size() == 2,
              .view = {buffer_, b.integer(0)},
              .ownership = Ownership::Stable};
  prepend(leaf.shape, extent.array);
  ir::Value size = b.integer(1);
  leaf.view.strides = dense_strides(b, order_ == Order::Columns ? leaf.shape : inner_sizes, true, size);
  if (order_ == Order::Unconstrained) prepend(leaf.view.strides, dense_strides(b, extent.array, false, size));
  return {{leaf}, size};
}

Layout::Placement Layout::place(const Context& context, const Extent& extent) const {
  if (extent.fields.empty()) return place_leaf(context, extent);
  Emitter& b = context.b;
  Placement tuple{.size = b.integer(0)};
  for (const Extent& field : extent.fields) {
    Placement inner = place(context, field);
    for (Tensor& leaf : inner.leaves) {
      leaf.view.offset = b.add(leaf.view.offset, tuple.size);
      tuple.leaves.push_back(std::move(leaf));
    }
    tuple.size = b.add(tuple.size, inner.size);
  }
  const Indices strides = dense_strides(b, extent.array, true, tuple.size);
  for (Tensor& leaf : tuple.leaves) {
    prepend(leaf.shape, extent.array);
    prepend(leaf.view.strides, strides);
  }
  return tuple;
}

Leaves Layout::next(const Context& context, const Extent& extent) {
  Placement variable = place(context, extent);
  for (Tensor& leaf : variable.leaves) leaf.view.offset = context.b.add(leaf.view.offset, end_);
  end_ = context.b.add(end_, variable.size);
  return std::move(variable.leaves);
}

}  // namespace ppc::lower
