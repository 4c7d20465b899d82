#include "compiler/lower/merge.h"

#include <algorithm>

namespace ppc::lower {
namespace {

/// Removes the resizing of `buffer`, and the cells that followed its sizes.
void erase_resizing(ir::Block& block, ir::Value buffer, const Indices& cells) {
  std::erase_if(block, [&](ir::Value inst) {
    if (inst->op == ir::Op::Resize) return inst->operand(0) == buffer;
    return std::ranges::contains(cells, inst->op == ir::Op::Store ? inst->operand(0) : inst);
  });
  for (const ir::Value inst : block) {
    erase_resizing(inst->body, buffer, cells);
    erase_resizing(inst->otherwise, buffer, cells);
  }
}

}  // namespace

Merge::Merge(Emitter& b, const ast::Type& type)
    : b_(b), outer_block_(b.block()), first_inner_(b.function().size()), types_(get_leaf_types(type)) {}

// A region joins its block only once it is complete, so these buffers come before the one being built.
void Merge::allocate_channels() {
  if (!channels_.empty()) return;
  b_.within(outer_block_, [&] {
    for (const ast::Type& type : types_) {
      Channel& channel = channels_.emplace_back();
      const ir::Type element = element_type(type);
      channel.buffer = type.rank() == 0 ? b_.cell(b_.zero(element)) : b_.alloc(element, b_.integer(0));
      for (int axis = 0; axis < type.rank(); ++axis) channel.size_cells.push_back(b_.cell(b_.integer(0)));
    }
  });
}

void Merge::add(const Leaves& value) {
  allocate_channels();
  const auto is_inner = [&](ir::Value size) { return !size->is_constant() && size->number >= first_inner_; };
  for (std::size_t k = 0; k < value.size(); ++k) {
    Channel& channel = channels_[k];
    const Indices& shape = value[k].shape;
    if (channel.shape.empty()) channel.shape = shape;
    channel.varies |= channel.shape != shape || std::ranges::any_of(shape, is_inner);
    if (!shape.empty()) b_.resize(channel.buffer, compute_buffer_size(b_, shape));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) b_.set(channel.size_cells[axis], shape[axis]);
    store(b_, make_dense_view(b_, channel.buffer, shape, value[k].is_matrix), value[k]);
  }
}

void Merge::fix_size(const Channel& channel) {
  const ir::Block sizing =
      b_.build_detached([&] { channel.buffer->operands[0] = compute_buffer_size(b_, channel.shape); });
  outer_block_.insert(std::ranges::find(outer_block_, channel.buffer), sizing.begin(), sizing.end());
  erase_resizing(outer_block_, channel.buffer, channel.size_cells);
}

Leaves Merge::finish() {
  allocate_channels();
  Leaves leaves;
  for (std::size_t k = 0; k < channels_.size(); ++k) {
    const Channel& channel = channels_[k];
    Indices shape = channel.shape;
    if (!channel.varies && !shape.empty()) {
      fix_size(channel);
    } else {
      shape.clear();
      for (const ir::Value cell : channel.size_cells) shape.push_back(b_.get(cell));
    }
    leaves.push_back(
        load_if_scalar(b_, make_dense_view(b_, channel.buffer, shape, types_[k].base == ast::Base::Matrix)));
  }
  return leaves;
}

}  // namespace ppc::lower
