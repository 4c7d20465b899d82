#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// Passes a value from whichever of several nested blocks runs to the block in which the `Merge` was
/// constructed, like a phi node.
class Merge {
 public:
  Merge(Emitter& b, const ast::Type& type);

  /// Sets the value for the path through the current block.
  void add(const Leaves& value);
  /// Call once, in the original block. Containers are resized only if their shapes may differ.
  [[nodiscard]] Leaves finish();

 private:
  struct Channel {
    ir::Value buffer = nullptr;
    Indices size_cells;
    Indices shape;  ///< The shape of the first value.
    bool varies = false;
  };

  void allocate_channels();
  void fix_size(const Channel& channel);

  Emitter& b_;
  ir::Block& outer_block_;
  int first_inner_;  ///< Values with lower numbers were defined before the merge began.
  std::vector<ast::Type> types_;
  std::vector<Channel> channels_;
};

}  // namespace ppc::lower
