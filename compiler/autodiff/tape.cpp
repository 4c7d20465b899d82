#include "compiler/autodiff/tape.h"

#include <utility>

#include "compiler/ir/effects.h"
#include "compiler/ir/sizes.h"

namespace ppc {
namespace {

using namespace ir;

/// Loops of varying length are padded to their maximum count, as long as the total stays below this.
constexpr double kMaxPaddedIterations = 1 << 20;
constexpr int kMaxRecomputeDepth = 6;

bool is_cheap(const Inst& inst) {
  // Recomputing a `Derived` would need all its partials, and dropping them would break second derivatives.
  if (!inst.is_pure() || inst.op == Op::Derived) return false;
  return !get_traits(inst.op).uses_divider && !inst.is_math_call();
}

void copy_elements(Builder& b, Value count, Value to, Value to_start, Value from, Value from_start) {
  b.loop(count, [&](Value i) { b.store(to, b.add(to_start, i), b.load(from, b.add(from_start, i))); });
}

}  // namespace

Tape::Tape(Builder& builder, std::function<bool(Value)> is_unmodified,
           std::function<bool(Inst*)> needs_reverse_order)
    : b_(builder),
      is_unmodified_(std::move(is_unmodified)),
      needs_reverse_order_(std::move(needs_reverse_order)) {}

Tape::SlotIndexing Tape::get_current_indexing() const {
  return current_ != nullptr ? current_->indexing : SlotIndexing{b_.integer(0), b_.integer(0), b_.integer(1)};
}

void Tape::assign_frame(const Block& block, Frame* frame) {
  for (Inst* inst : block) frame_of_[inst] = frame;
}

Value Tape::create_buffer(Type type, Value size) { return make_builder(prologue_).alloc(type, size); }

Value Tape::create_counter() { return make_builder(prologue_).cell(b_.integer(0)); }

void Tape::emit_block_adjoint(Block& forward, Block& backward, const SlotIndexing& indexing,
                              const std::function<void(Block&)>& emit_adjoint) {
  Frame* outer = std::exchange(current_, &frames_.emplace_back(Frame{&forward, &backward, indexing}));
  assign_frame(forward, current_);
  b_.within(backward, [&] { emit_adjoint(forward); });
  current_ = outer;
}

void Tape::reverse_region(Inst* region, const std::function<void(Block&)>& emit_adjoint) {
  Inst* reversed = nullptr;
  if (region->op == Op::If) {
    const SlotIndexing indexing = get_current_indexing();
    reversed = b_.function().create(Op::If, Type::Void, {primal(region->operand(0))});
    emit_block_adjoint(region->body, reversed->body, indexing, emit_adjoint);
    emit_block_adjoint(region->otherwise, reversed->otherwise, indexing, emit_adjoint);
  } else {
    reversed = reverse_loop(region, emit_adjoint);
  }
  // Appended last, since emitting the body may have restored values that must precede the region.
  b_.block().push_back(reversed);
}

/// Returns the number of slots for each execution of `loop`, or null if it is unknown before the outermost
/// statement.
Value Tape::get_slot_stride(Inst* loop) const {
  if (loop->op == Op::While || get_current_indexing().capacity == nullptr) return nullptr;
  Value count = loop->operand(0);
  if (frame_of_(count) == nullptr) return count;
  const bool fits = count->range.hi * current_->indexing.capacity->range.hi <= kMaxPaddedIterations;
  return fits ? b_.integer(static_cast<std::int64_t>(count->range.hi)) : nullptr;
}

Inst* Tape::reverse_loop(Inst* loop, const std::function<void(Block&)>& emit_adjoint) {
  const SlotIndexing outer = get_current_indexing();
  Insertions& inserted = get_insertions(loop);
  Builder before = make_builder(inserted.before);
  Builder start = make_builder(inserted.body_start);
  SlotIndexing indexing;
  Value count = loop->operand(0);
  Value first_slot = nullptr;

  if (Value stride = get_slot_stride(loop)) {
    Builder prologue = make_builder(prologue_);
    indexing.capacity = multiply_sizes(prologue, outer.capacity, stride);
    indexing.forward = start.add(before.mul(outer.forward, stride), loop);
    first_slot = b_.mul(outer.backward, stride);
  } else {
    Value used = create_counter();
    Value base = before.get(used);
    const bool counted = loop->op == Op::For;
    Builder& resize_block = counted ? before : start;
    indexing.forward = counted ? start.add(base, loop) : start.get(used);
    indexing.required_size = counted ? before.add(base, count) : start.add(indexing.forward, b_.integer(1));
    indexing.resize_block = &resize_block.block();
    resize_block.set(used, indexing.required_size);
    if (!counted) {
      Builder after = make_builder(inserted.after);
      count = after.apply(Op::Max, {after.sub(after.get(used), base), b_.integer(0)});
    }
    assign_frame(inserted.before, current_);
    assign_frame(inserted.after, current_);
    first_slot = primal(base);
  }

  Inst* reversed = b_.function().create(Op::For, Type::Int, {primal(count)});
  Value iteration = reversed;
  if (loop->op == Op::While || needs_reverse_order_(loop)) {
    Value last = b_.sub(reversed->operand(0), b_.integer(1));
    iteration = make_builder(reversed->body).sub(last, reversed);
  }
  indexing.backward = make_builder(reversed->body).add(first_slot, iteration);
  restored_[loop] = iteration;
  emit_block_adjoint(loop->body, reversed->body, indexing, [&](Block& body) {
    frame_of_[loop] = current_;
    emit_adjoint(body);
  });
  return reversed;
}

bool Tape::is_still_readable(Value buffer) const {
  return frame_of_(buffer) == nullptr && !std::ranges::contains(prologue_, buffer) && is_unmodified_(buffer);
}

int Tape::count_required_saves(Value value, int depth) const {
  if (frame_of_(value) == nullptr || restored_(value) != nullptr) return 0;
  if (!can_recompute(value, depth)) return 1;
  int total = 0;
  for (std::size_t k = 0; k < value->operands.size() && total < 2; ++k) {
    total += count_required_saves(value->operand(k), depth + 1);
  }
  return std::min(total, 1);
}

bool Tape::can_recompute(Value value, int depth) const {
  if (depth > (value->type == Type::Int ? 2 : 1) * kMaxRecomputeDepth) return false;
  if (value->op != Op::Load && value->op != Op::Size) return is_cheap(*value);
  Value buffer = value->operand(0);
  return is_still_readable(buffer);
}

Value Tape::primal(Value value) {
  const Frame* frame = frame_of_(value);
  if (frame == nullptr) return value;
  if (Value restored = restored_(value)) return restored;

  int save_count = 2;
  if (can_recompute(value, 0)) {
    save_count = 0;
    for (std::size_t k = 0; k < value->operands.size(); ++k)
      save_count += count_required_saves(value->operand(k), 1);
  }
  // A Bool is recomputed from its operands, since a vector of Bools has no efficient memory layout.
  const bool recompute = save_count < 2 || (value->type == Type::Bool && value->is_pure());
  Value restored = nullptr;
  if (!recompute) {
    restored = save(value, *frame);
  } else {
    std::vector<Value> operands = value->operands;
    for (Value& operand : operands) operand = primal(operand);
    restored = make_builder(*frame->backward).copy(*value, std::move(operands));
  }
  return restored_[value] = restored;
}

Value Tape::save(Value value, const Frame& frame) {
  const SlotIndexing& slots = frame.indexing;
  Value buffer = create_buffer(get_widened_type(value->type),
                               slots.capacity != nullptr ? slots.capacity : b_.integer(0));
  if (slots.capacity == nullptr) make_builder(*slots.resize_block).resize(buffer, slots.required_size);
  make_builder(get_insertions(value).after).store_widened(buffer, slots.forward, value);
  return make_builder(*frame.backward).load_narrowed(buffer, slots.backward, value->type);
}

Value Tape::get_final_size(Value buffer) {
  Block& end = get_insertions(current_->forward->back()).after;
  Value size = make_builder(end).size(buffer);
  frame_of_[size] = current_;
  return primal(size);
}

Value Tape::get_buffer_before(Inst* call, Value buffer, bool must_copy) {
  if (!must_copy && is_still_readable(buffer)) return buffer;
  Value zero = b_.integer(0);
  Value history = create_buffer(buffer->type, zero);
  Value used = create_counter();

  Builder forward = make_builder(get_insertions(call).before);
  Value size = forward.size(buffer);
  Value start = forward.get(used);
  Value end = forward.add(start, size);
  forward.set(used, end);
  forward.resize(history, end);
  copy_elements(forward, size, history, start, buffer, zero);
  if (!size->is_constant()) frame_of_[size] = current_;
  frame_of_[start] = current_;

  Value copy = b_.alloc(buffer->type, primal(size));
  copy_elements(b_, primal(size), copy, zero, history, primal(start));
  return copy;
}

Block Tape::finish(Inst* statement) {
  const std::function<void(const Block&, Block&)> expand = [&](const Block& block, Block& result) {
    for (Inst* inst : block) {
      const Insertions inserted = std::move(get_insertions(inst));
      expand(inserted.before, result);
      result.push_back(inst);
      expand(std::exchange(inst->body, inserted.body_start), inst->body);
      expand(std::exchange(inst->otherwise, {}), inst->otherwise);
      expand(inserted.after, result);
    }
  };
  expand({statement}, prologue_);
  return std::move(prologue_);
}

}  // namespace ppc
