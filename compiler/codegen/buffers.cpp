// Allocation of buffers: cells in registers, constant sizes in one frame, and the rest in the context's
// arenas.
#include "compiler/codegen/emitter.h"
#include "compiler/codegen/support.h"
#include "compiler/ir/builder.h"

namespace ppc::codegen {
namespace {

using ir::Op;

constexpr std::int64_t kElementBytes = 8;
constexpr std::int64_t kLineElements = abi::kAlignment / kElementBytes;
constexpr std::int64_t kMaxElementsInFrame = std::int64_t{1} << 24U;
constexpr std::int64_t kMaxStackFrameBytes = std::int64_t{32} << 10U;

template <class F>
void* to_address(F* function) {
  return reinterpret_cast<void*>(function);
}

llvm::Value* get_size_address(llvm::IRBuilder<>& b, llvm::Value* span) {
  return b.CreateConstGEP1_64(b.getInt8Ty(), span, offsetof(abi::Span, size));
}

}  // namespace

Memory::Memory(EmitContext& context, const ir::Function& function)
    : context_(context),
      b_(context.b),
      resized_(ir::find_resized_buffers(function)),
      frame_(llvm::cast<llvm::Instruction>(b_.CreateFreeze(llvm::PoisonValue::get(b_.getPtrTy())))) {
  ir::walk(function.body, [&](ir::Inst* inst) {
    if (inst->op != Op::Call) return;
    for (ir::Value operand : inst->operands) passed_[operand] = true;
  });
}

Memory::Buffer Memory::from_span(llvm::IRBuilder<>& b, llvm::Value* span, bool may_move) {
  if (may_move) return {.span = span};
  return {b.CreateLoad(b.getPtrTy(), span), b.CreateLoad(b.getInt64Ty(), get_size_address(b, span)), span};
}

void Memory::bind_param(ir::Value param, llvm::Value* span) {
  buffers_[param] = from_span(context_.entry, span, resized_(param));
}

Memory::Buffer& Memory::find(ir::Value buffer) {
  if (buffer->op == Op::Global && buffers_(buffer).span == nullptr) {
    static_assert(offsetof(abi::Registers, globals) == 0);
    llvm::IRBuilder<>& b = context_.entry;
    llvm::Value* table = b.CreateLoad(b.getPtrTy(), context_.runtime_context);
    llvm::Value* span = b.CreateLoad(b.getPtrTy(), b.CreateConstGEP1_64(b.getPtrTy(), table, buffer->id));
    buffers_[buffer] = from_span(b, span, !ir::is_read_only(buffer));
  }
  return buffers_[buffer];
}

llvm::Value* Memory::data(ir::Value buffer) {
  const Buffer& found = find(buffer);
  return found.data != nullptr ? found.data : b_.CreateLoad(b_.getPtrTy(), found.span);
}

llvm::Value* Memory::size(ir::Value buffer) {
  const Buffer& found = find(buffer);
  return found.size != nullptr ? found.size
                               : b_.CreateLoad(b_.getInt64Ty(), get_size_address(b_, found.span));
}

llvm::Value* Memory::span(ir::Value buffer) {
  const Buffer& found = find(buffer);
  if (found.span != nullptr) return found.span;
  llvm::Value* span = context_.allocate_stack_slot(b_.getInt64Ty(), 2);
  b_.CreateStore(found.data, span);
  b_.CreateStore(found.size, get_size_address(b_, span));
  return span;
}

llvm::Value* Memory::exit_if_null(llvm::Value* memory) {
  context_.exit_if(b_.CreateIsNull(memory), context_.get_exit_block(abi::Status::Fatal));
  return memory;
}

bool Memory::is_in_frame(const ir::Inst& alloc) const {
  const auto size = ir::get_constant_int(alloc.operand(0));
  return size && *size >= 0 && *size <= (abi::has_guard_pages() ? 1 : kMaxElementsInFrame);
}

void Memory::call_scope(const ir::Function& function, const std::function<void()>& emit) {
  const auto is_resized = [&](ir::Value value) { return resized_(value); };
  if (!ir::contains(function.body, is_resized) || std::ranges::any_of(function.params, is_resized))
    return emit();
  llvm::Value* mark =
      context_.call(to_address(support::mark_resized), b_.getInt64Ty(), {context_.runtime_context});
  emit();
  context_.call(to_address(support::release_resized), b_.getVoidTy(), {context_.runtime_context, mark});
}

void Memory::scope(const ir::Block& block, const std::function<void()>& emit) {
  const bool uses_arena = std::ranges::any_of(
      block, [&](ir::Inst* inst) { return inst->op == Op::Alloc && !resized_(inst) && !is_in_frame(*inst); });
  llvm::Value* mark =
      uses_arena ? context_.call(to_address(support::mark), b_.getInt64Ty(), {context_.runtime_context})
                 : nullptr;
  const std::int64_t top = frame_top_;
  emit();
  frame_top_ = top;
  if (uses_arena)
    context_.call(to_address(support::release), b_.getVoidTy(), {context_.runtime_context, mark});
}

void Memory::allocate(ir::Inst& alloc) {
  llvm::Value* size = context_.get(alloc.operand(0));
  llvm::Value* count = size;
  if (alloc.width > 1) {
    // Clamping prevents a size above the limit from wrapping around to a valid one.
    llvm::Value* capped =
        b_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, size, b_.getInt64(abi::kMaxElements));
    count = b_.CreateMul(capped, b_.getInt64(alloc.width));
  }
  Buffer buffer{.size = size, .mask = context_.mask};
  if (resized_(&alloc)) {
    // The span outlives the block, so that the next iteration reuses the allocation.
    buffer = {.span = context_.allocate_stack_slot(b_.getInt64Ty(), 2)};
    context_.entry.CreateStore(llvm::Constant::getNullValue(b_.getPtrTy()), buffer.span);
  } else if (alloc.operand(0)->is_int(1) && !passed_(&alloc)) {
    buffer.data = context_.allocate_stack_slot(get_stored_type(&alloc));
    buffer.is_cell = true;
  } else if (is_in_frame(alloc)) {
    buffer.data = b_.CreateConstGEP1_64(b_.getInt64Ty(), frame_, frame_top_);
    frame_top_ += llvm::alignTo(alloc.operand(0)->integer * alloc.width, kLineElements);
    frame_size_ = std::max({frame_size_, frame_top_, kLineElements});
  } else {
    buffer.data = exit_if_null(
        context_.call(to_address(support::allocate), b_.getPtrTy(), {context_.runtime_context, count}));
  }
  buffers_[&alloc] = buffer;
  if (resized_(&alloc)) resize(&alloc, size);
  if (alloc.operands.size() > 1) fill(alloc, count);
}

void Memory::fill(ir::Inst& alloc, llvm::Value* count) {
  llvm::Value* value = context_.get(alloc.operand(1));
  llvm::Value* start = data(&alloc);
  if (find(&alloc).is_cell) {
    b_.CreateStore(alloc.width == 1 ? value : b_.CreateVectorSplat(alloc.width, value), start);
    return;
  }
  // Fills whole cache lines, since every allocation is padded to one.
  llvm::Value* line = b_.CreateVectorSplat(kLineElements, b_.getInt64(alloc.operand(1)->integer));
  context_.loop(count, kLineElements, [&](llvm::Value* i) {
    b_.CreateAlignedStore(line, b_.CreateGEP(b_.getInt64Ty(), start, i), llvm::Align(abi::kAlignment));
  });
}

void Memory::resize(ir::Value buffer, llvm::Value* count) {
  void* function = to_address(buffer->op == Op::Global ? support::resize_global : support::resize);
  exit_if_null(context_.call(function, b_.getPtrTy(), {context_.runtime_context, find(buffer).span, count}));
}

void Memory::finish() {
  const std::int64_t bytes = frame_size_ * kElementBytes;
  if (bytes <= kMaxStackFrameBytes) {
    llvm::AllocaInst* frame = context_.allocate_stack_slot(b_.getInt64Ty(), frame_size_);
    frame->setAlignment(llvm::Align(bytes > 0 ? abi::kAlignment : kElementBytes));
    frame_->replaceAllUsesWith(frame);
    frame_->eraseFromParent();
    return;
  }
  llvm::BasicBlock* last = b_.GetInsertBlock();
  llvm::BasicBlock* first = frame_->getParent();
  llvm::BasicBlock* rest = first->splitBasicBlock(frame_);
  if (last == first) last = rest;
  first->getTerminator()->eraseFromParent();
  b_.SetInsertPoint(first);
  llvm::Value* mark = context_.call(to_address(support::mark), b_.getInt64Ty(), {context_.runtime_context});
  frame_->replaceAllUsesWith(exit_if_null(context_.call(
      to_address(support::allocate), b_.getPtrTy(), {context_.runtime_context, b_.getInt64(frame_size_)})));
  frame_->eraseFromParent();
  b_.CreateBr(rest);
  b_.SetInsertPoint(last->getTerminator());
  context_.call(to_address(support::release), b_.getVoidTy(), {context_.runtime_context, mark});
}

}  // namespace ppc::codegen
