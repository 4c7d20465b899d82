// Regions, checks and calls.

#include <utility>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/host.h"
#include "compiler/codegen/support.h"
#include "compiler/ir/cost.h"

namespace ppc::codegen {
namespace {

using abi::Registers;
using abi::Status;
using ir::Op;

/// An arithmetic loop with at most this many iterations does not poll for cancellation.
constexpr double kLongLoopIterations = 0x1p26;
/// Peeling duplicates code, and a large module is compiled at a lower optimisation level.
constexpr int kMaxPeeledInstructions = 2000;

/// Returns an upper bound on the execution count of the innermost block of `region`.
double get_max_iteration_count(const ir::Inst& region) {
  double inner = 1;
  for (const ir::Block* block : {&region.body, &region.otherwise}) {
    for (const ir::Inst* inst : *block)
      inner = inst->is_region() ? std::max(inner, get_max_iteration_count(*inst)) : inner;
  }
  return region.op == Op::For ? region.operand(0)->range.hi * inner : inner;
}

/// One call of a kernel or a special function may take a second.
bool needs_cancellation_poll(const ir::Inst& loop) {
  return get_max_iteration_count(loop) > kLongLoopIterations || ir::contains(loop.body, [](ir::Value inst) {
           return inst->op == Op::Call ||
                  (inst->op == Op::Primitive && !inst->primitive->in_libm && !ir::has_vector_form(*inst));
         });
}

class FunctionEmitter {
 public:
  FunctionEmitter(const ir::Function& source, std::span<llvm::Function* const> functions, std::size_t index)
      : source_(source),
        functions_(functions),
        context_(functions[index]),
        b_(context_.b),
        memory_(context_, source) {}

  void emit() {
    llvm::IRBuilder<>& entry = context_.entry;
    for (ir::Value param : source_.params) {
      llvm::Value* slot =
          entry.CreateConstGEP1_64(entry.getInt64Ty(), context_.function->getArg(1), param->id);
      if (param->is_buffer) {
        memory_.bind_param(param, entry.CreateLoad(entry.getPtrTy(), slot));
      } else {
        context_.define(param, entry.CreateLoad(context_.scalar_type(param->type), slot));
      }
    }
    memory_.call_scope(source_, [&] { emit(source_.body); });
    b_.CreateRet(b_.getInt32(0));
    memory_.finish();
  }

 private:
  void emit(const ir::Block& block) {
    memory_.scope(block, [&] {
      for (ir::Inst* inst : block) emit(*inst);
    });
  }

  void emit(ir::Inst& inst) {
    switch (inst.op) {
      case Op::If: return emit_branch(inst);
      case Op::For: return inst.width > 1 ? emit_vector_loop(inst) : emit_loop(inst);
      case Op::While: return emit_while(inst);
      case Op::Check: return emit_check(inst);
      case Op::Call: return emit_call(inst);
      default:
        return inst.is_pure() ? context_.define(&inst, emit_arithmetic(context_, inst)) : memory_.emit(inst);
    }
  }

  void emit_masked(const ir::Block& block, llvm::Value* condition) {
    llvm::Value* outer = std::exchange(context_.mask, context_.restrict(condition));
    emit(block);
    context_.mask = outer;
  }

  void emit_branch(const ir::Inst& inst) {
    llvm::Value* condition = context_.get(inst.operand(0));
    if (inst.operand(0)->lanes == ir::Lanes::Uniform) {
      return context_.emit_if(condition, [&] { emit(inst.body); }, [&] { emit(inst.otherwise); });
    }
    for (const ir::Block* block : {&inst.body, &inst.otherwise}) {
      if (block->empty()) continue;
      llvm::Value* taken = block == &inst.body ? condition : b_.CreateNot(condition);
      context_.emit_if(context_.any(taken), [&] { emit_masked(*block, taken); });
    }
  }

  void start_iteration(ir::Inst& loop, llvm::Value* index) {
    context_.define(&loop, index);
    if (needs_cancellation_poll(loop)) poll_cancellation();
  }

  void emit_loop(ir::Inst& loop) {
    ir::Value count = loop.operand(0);
    if (count->lanes == ir::Lanes::Uniform) {
      return context_.loop(context_.get(count), 1, [&](llvm::Value* index) {
        start_iteration(loop, index);
        emit(loop.body);
      });
    }
    // The lanes have different counts, so each is masked out after its last iteration.
    llvm::Value* counts = context_.vector(count);
    llvm::Value* active_counts = context_.blend(counts, llvm::Constant::getNullValue(counts->getType()));
    context_.loop(b_.CreateIntMaxReduce(active_counts, true), 1, [&](llvm::Value* index) {
      start_iteration(loop, index);
      emit_masked(loop.body, b_.CreateICmpSLT(b_.CreateVectorSplat(context_.width, index), counts));
    });
  }

  /// Where masking is slow, the remainder iterations are peeled so that the main loop needs no mask. Narrow
  /// vectors are peeled on every host, so that every host can test this path.
  bool decide_to_peel(const ir::Inst& loop) {
    const bool masks_are_free = host_has_lane_masks() && loop.width >= get_host_vector_width();
    if (masks_are_free || ir::estimate_trip_count(loop) < loop.width) return false;
    int size = 0;
    ir::walk(loop.body, [&](ir::Value) { ++size; });
    if (peeled_size_ + size > kMaxPeeledInstructions) return false;
    peeled_size_ += size;
    return true;
  }

  void emit_vector_loop(ir::Inst& loop) {
    llvm::Value* count = context_.get(loop.operand(0));
    const auto emit_full_vector = [&](llvm::Value* first) {
      start_iteration(loop, first);
      emit(loop.body);
    };
    const auto partial = [&](llvm::Value* first) {
      start_iteration(loop, first);
      llvm::Value* remaining = b_.CreateVectorSplat(loop.width, b_.CreateSub(count, first));
      emit_masked(loop.body, b_.CreateICmpSLT(context_.create_lane_indices(), remaining));
    };
    context_.width = loop.width;
    if (loop.operand(0)->is_constant() && loop.operand(0)->integer % loop.width == 0) {
      context_.loop(count, loop.width, emit_full_vector);
    } else if (decide_to_peel(loop)) {
      llvm::Value* covered = b_.CreateSub(count, b_.CreateSRem(count, b_.getInt64(loop.width)));
      context_.loop(covered, loop.width, emit_full_vector);
      context_.emit_if(b_.CreateICmpSLT(covered, count), [&] { partial(covered); });
    } else {
      context_.loop(count, loop.width, partial);
    }
    context_.width = 1;
  }

  void emit_while(const ir::Inst& loop) {
    llvm::BasicBlock* top = context_.create_block();
    b_.CreateBr(top);
    b_.SetInsertPoint(top);
    context_.emit_if(memory_.load(loop.operand(0), b_.getInt64(0)), [&] {
      poll_cancellation();
      emit(loop.body);
      b_.CreateBr(top);
      b_.SetInsertPoint(context_.create_block());
    });
  }

  void poll_cancellation() {
    llvm::Value* flag =
        b_.CreateLoad(b_.getPtrTy(), context_.get_register_address(offsetof(Registers, cancel)));
    context_.emit_if(b_.CreateIsNotNull(flag), [&] {
      llvm::LoadInst* is_cancelled = b_.CreateLoad(b_.getInt8Ty(), flag, true);
      is_cancelled->setAtomic(llvm::AtomicOrdering::Monotonic);
      context_.exit_if(b_.CreateIsNotNull(is_cancelled), context_.get_exit_block(Status::Cancelled));
    });
  }

  /// Returns a block that runs the code emitted by `report` and returns `status`.
  llvm::BasicBlock* create_failure_block(llvm::Value* status, const std::function<void()>& report) {
    const llvm::IRBuilder<>::InsertPointGuard guard(b_);
    llvm::BasicBlock* block = context_.create_block();
    b_.SetInsertPoint(block);
    report();
    b_.CreateRet(status);
    return block;
  }

  llvm::Value* get_site_address() { return context_.get_register_address(offsetof(Registers, failed_site)); }

  void store_slot(llvm::Value* slots, std::size_t index, llvm::Value* value) {
    if (value->getType()->isIntegerTy(1)) value = b_.CreateZExt(value, b_.getInt64Ty());
    b_.CreateStore(value, b_.CreateConstGEP1_64(b_.getInt64Ty(), slots, index));
  }

  void emit_check(const ir::Inst& check) {
    llvm::Value* fails = b_.CreateNot(context_.get(check.operand(0)));
    if (fails->getType()->isVectorTy()) fails = context_.any(fails);
    if (check.site == abi::kNoSite) return context_.exit_if(fails, context_.get_exit_block(check.failure));
    context_.exit_if(fails, create_failure_block(b_.getInt32(static_cast<int>(check.failure)), [&] {
                       b_.CreateStore(b_.getInt64(check.site), get_site_address());
                       llvm::Value* values =
                           context_.get_register_address(offsetof(Registers, failure_values));
                       for (std::size_t k = 1; k < check.operands.size(); ++k) {
                         store_slot(values, k - 1, context_.get(check.operand(k)));
                       }
                     }));
  }

  llvm::Value* call_function(const ir::Inst& call, llvm::Value* slots) {
    poll_cancellation();
    const auto field = [&](std::size_t offset) {
      return b_.CreateLoad(b_.getInt64Ty(), context_.get_register_address(offset));
    };
    llvm::Value* stack_pointer = b_.CreatePtrToInt(b_.CreateStackSave(), b_.getInt64Ty());
    llvm::Value* lowest = b_.CreateSub(stack_pointer, field(offsetof(Registers, largest_frame)));
    context_.exit_if(b_.CreateICmpSLT(lowest, field(offsetof(Registers, stack_limit))),
                     create_failure_block(b_.getInt32(static_cast<int>(Status::Fatal)), [&] {
                       b_.CreateStore(b_.getInt64(call.site), get_site_address());
                       context_.call(reinterpret_cast<void*>(support::report_deep_recursion), b_.getVoidTy(),
                                     {context_.runtime_context});
                     }));
    return b_.CreateCall(functions_[call.id], {context_.runtime_context, slots});
  }

  void emit_call(ir::Inst& call) {
    llvm::Value* slots = context_.allocate_stack_slot(b_.getInt64Ty(), std::ssize(call.operands) + 1);
    for (std::size_t k = 0; k < call.operands.size(); ++k) {
      ir::Value operand = call.operand(k);
      store_slot(slots, k,
                 operand->is_buffer               ? memory_.span(operand)
                 : operand->op == Op::FunctionRef ? functions_[operand->id]
                                                  : context_.get(operand));
    }
    llvm::Value* status = call.kernel == nullptr
                              ? call_function(call, slots)
                              : context_.call(reinterpret_cast<void*>(call.kernel->entry), b_.getInt32Ty(),
                                              {context_.runtime_context, slots});
    if (ir::can_fail(call)) {
      context_.exit_if(b_.CreateIsNotNull(status), create_failure_block(status, [&] {
                         llvm::Value* inner = b_.CreateLoad(b_.getInt64Ty(), get_site_address());
                         llvm::Value* unset = b_.CreateICmpEQ(inner, b_.getInt64(abi::kNoSite));
                         b_.CreateStore(b_.CreateSelect(unset, b_.getInt64(call.site), inner),
                                        get_site_address());
                       }));
    }
    if (call.type != ir::Type::Void)
      context_.define(&call, b_.CreateLoad(context_.scalar_type(call.type), slots));
  }

  const ir::Function& source_;
  std::span<llvm::Function* const> functions_;
  EmitContext context_;
  llvm::IRBuilder<>& b_;
  Memory memory_;
  int peeled_size_ = 0;  ///< The number of instructions that were emitted twice.
};

}  // namespace

void emit_function(const ir::Function& function, std::span<llvm::Function* const> functions,
                   std::size_t index) {
  FunctionEmitter(function, functions, index).emit();
}

}  // namespace ppc::codegen
