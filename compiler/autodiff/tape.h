// How values of the forward sweep reach the backward sweep: recomputed where that is cheap, else saved.
#pragma once
#include <deque>
#include <functional>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"

namespace ppc {

/// The tape of one region or call whose backward sweep comes later in the enclosing block, so that values
/// from outside it are still in scope. Each saved value has its own buffer, indexed by iteration, so saving
/// adds no dependence between iterations unless a loop's length is unknown in advance.
class Tape {
 public:
  /// `is_unmodified` returns whether an outer buffer keeps its contents from the start of the region to the
  /// end of the block. `needs_reverse_order` returns whether a loop's backward sweep must run from the last
  /// iteration to the first.
  Tape(ir::Builder& builder, std::function<bool(ir::Value)> is_unmodified,
       std::function<bool(ir::Inst*)> needs_reverse_order);

  /// Emits the backward sweep of `region` at the builder's insertion point. Calls `emit_adjoint` for each of
  /// its blocks.
  void reverse_region(ir::Inst* region, const std::function<void(ir::Block&)>& emit_adjoint);

  /// Returns the forward value in the current iteration of the backward sweep.
  ir::Value primal(ir::Value value);
  /// Returns the size of `buffer` at the end of its block, which must be the current one.
  ir::Value get_final_size(ir::Value buffer);
  /// Returns a buffer with the contents that `buffer` had before `call`. It may be `buffer` itself unless
  /// `must_copy` is set.
  ir::Value get_buffer_before(ir::Inst* call, ir::Value buffer, bool must_copy);

  /// Inserts the stores to the tape into the forward sweep, and returns the replacement for the outermost
  /// statement.
  [[nodiscard]] ir::Block finish(ir::Inst* statement);

 private:
  /// Maps the iterations of a loop nest to tape slots.
  struct SlotIndexing {
    ir::Value forward = nullptr;
    ir::Value backward = nullptr;
    ir::Value capacity =
        nullptr;  ///< The slot count. Null if it is unknown in advance, so that buffers must grow.
    ir::Block* resize_block = nullptr;  ///< The block in which growing buffers are resized.
    ir::Value required_size = nullptr;  ///< The size that they are resized to.
  };
  /// A block of the forward sweep and its counterpart.
  struct Frame {
    ir::Block* forward;
    ir::Block* backward;
    SlotIndexing indexing;
  };
  struct Insertions {
    ir::Block before, after, body_start;
  };

  ir::Builder make_builder(ir::Block& block) { return {b_.function(), block}; }
  Insertions& get_insertions(ir::Inst* inst) { return insertions_[inst]; }
  [[nodiscard]] SlotIndexing get_current_indexing() const;
  void assign_frame(const ir::Block& block, Frame* frame);
  void emit_block_adjoint(ir::Block& forward, ir::Block& backward, const SlotIndexing& indexing,
                          const std::function<void(ir::Block&)>& emit_adjoint);
  ir::Inst* reverse_loop(ir::Inst* loop, const std::function<void(ir::Block&)>& emit_adjoint);
  [[nodiscard]] ir::Value get_slot_stride(ir::Inst* loop) const;
  [[nodiscard]] int count_required_saves(ir::Value value, int depth) const;
  [[nodiscard]] bool can_recompute(ir::Value value, int depth) const;
  ir::Value save(ir::Value value, const Frame& frame);
  ir::Value create_buffer(ir::Type type, ir::Value size);
  ir::Value create_counter();
  [[nodiscard]] bool is_still_readable(ir::Value buffer) const;

  ir::Builder& b_;
  std::function<bool(ir::Value)> is_unmodified_;
  std::function<bool(ir::Inst*)> needs_reverse_order_;
  std::deque<Frame> frames_;
  Frame* current_ = nullptr;  ///< Null outside the region.
  ir::InstMap<Frame*> frame_of_;
  ir::InstMap<ir::Value> restored_;
  std::unordered_map<ir::Inst*, Insertions> insertions_;
  ir::Block prologue_;
};

}  // namespace ppc
