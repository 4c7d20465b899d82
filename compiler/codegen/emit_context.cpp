#include <llvm/IR/MDBuilder.h>

#include "compiler/codegen/emitter.h"

namespace ppc::codegen {

EmitContext::EmitContext(llvm::Function* function)
    : b(function->getContext()),
      entry(function->getContext()),
      function(function),
      runtime_context(function->getArg(0)) {
  entry.SetInsertPoint(create_block());
  b.SetInsertPoint(create_block());
  entry.SetInsertPoint(entry.CreateBr(b.GetInsertBlock()));
  // LLVM fuses a product with a sum only if both have this flag. `emit_arithmetic` clears it on most
  // products.
  llvm::FastMathFlags fused;
  fused.setAllowContract();
  b.setFastMathFlags(fused);
}

llvm::Type* EmitContext::scalar_type(ir::Type type) {
  if (type == ir::Type::Real) return b.getDoubleTy();
  return type == ir::Type::Int ? b.getInt64Ty() : b.getInt1Ty();
}

llvm::Type* EmitContext::vector_type(ir::Type type, int lane_count) {
  return llvm::FixedVectorType::get(scalar_type(type), lane_count);
}

llvm::Value* EmitContext::get(ir::Value value) {
  if (!value->is_constant()) return values_(value);
  if (value->type == ir::Type::Real) return llvm::ConstantFP::get(b.getDoubleTy(), value->real);
  return value->type == ir::Type::Int ? b.getInt64(value->integer) : b.getInt1(value->integer != 0);
}

llvm::Value* EmitContext::vector(ir::Value value) {
  if (value->lanes == ir::Lanes::Varying) return get(value);
  llvm::Value* repeated = b.CreateVectorSplat(width, get(value));
  return value->lanes == ir::Lanes::Consecutive ? b.CreateAdd(repeated, create_lane_indices()) : repeated;
}

llvm::Value* EmitContext::create_lane_indices() {
  return b.CreateStepVector(vector_type(ir::Type::Int, width));
}

llvm::Value* EmitContext::any(llvm::Value* condition) {
  return b.CreateIsNotNull(b.CreateBitCast(restrict(condition), b.getIntNTy(width)));
}

llvm::Value* EmitContext::restrict(llvm::Value* condition) {
  return mask != nullptr ? b.CreateAnd(mask, condition) : condition;
}

llvm::Value* EmitContext::blend(llvm::Value* value, llvm::Value* other) {
  return mask != nullptr ? b.CreateSelect(mask, value, other) : value;
}

llvm::AllocaInst* EmitContext::allocate_stack_slot(llvm::Type* type, std::int64_t count) {
  llvm::BasicBlock* first = &function->getEntryBlock();
  return llvm::IRBuilder<>(first, first->begin())
      .CreateAlloca(count == 1 ? type : llvm::ArrayType::get(type, count));
}

llvm::CallInst* EmitContext::call(const void* address, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::Value* callee = b.CreateIntToPtr(b.getInt64(reinterpret_cast<std::uintptr_t>(address)), b.getPtrTy());
  return b.CreateCall(llvm::FunctionType::get(result, types, false), callee, arguments);
}

llvm::BasicBlock* EmitContext::create_block() {
  return llvm::BasicBlock::Create(b.getContext(), "", function);
}

void EmitContext::loop(llvm::Value* count, std::int64_t step, const std::function<void(llvm::Value*)>& body) {
  const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(count);
  if (fixed != nullptr && fixed->getSExtValue() <= step) {
    if (!fixed->isZero()) body(b.getInt64(0));
    return;
  }
  if (fixed != nullptr) return emit_do_while(count, step, body);
  emit_if(b.CreateICmpSGT(count, b.getInt64(0)), [&] { emit_do_while(count, step, body); });
}

void EmitContext::emit_do_while(llvm::Value* count, std::int64_t step,
                                const std::function<void(llvm::Value*)>& body) {
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* top = create_block();
  b.CreateBr(top);
  b.SetInsertPoint(top);
  llvm::PHINode* index = b.CreatePHI(b.getInt64Ty(), 2);
  index->addIncoming(b.getInt64(0), before);
  body(index);
  llvm::Value* next = b.CreateNSWAdd(index, b.getInt64(step));
  index->addIncoming(next, b.GetInsertBlock());
  llvm::BasicBlock* done = create_block();
  b.CreateCondBr(b.CreateICmpSLT(next, count), top, done);
  b.SetInsertPoint(done);
}

void EmitContext::emit_if(llvm::Value* condition, const std::function<void()>& then,
                          const std::function<void()>& otherwise) {
  llvm::BasicBlock* taken = create_block();
  llvm::BasicBlock* done = create_block();
  llvm::BasicBlock* skipped = otherwise ? create_block() : done;
  b.CreateCondBr(condition, taken, skipped);
  for (const auto& [block, emit] : {std::pair(taken, &then), std::pair(skipped, &otherwise)}) {
    block->moveAfter(b.GetInsertBlock());
    if (block == done) break;
    b.SetInsertPoint(block);
    (*emit)();
    b.CreateBr(done);
  }
  done->moveAfter(b.GetInsertBlock());
  b.SetInsertPoint(done);
}

void EmitContext::exit_if(llvm::Value* condition, llvm::BasicBlock* exit) {
  llvm::BasicBlock* next = create_block();
  b.CreateCondBr(condition, exit, next, llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights());
  b.SetInsertPoint(next);
}

llvm::BasicBlock* EmitContext::get_exit_block(abi::Status status) {
  llvm::BasicBlock*& exit = exits_[static_cast<int>(status)];
  if (exit == nullptr) {
    exit = create_block();
    llvm::IRBuilder<>(exit).CreateRet(b.getInt32(static_cast<int>(status)));
  }
  return exit;
}

llvm::Value* EmitContext::get_register_address(std::size_t offset) {
  return b.CreateConstGEP1_64(b.getInt8Ty(), runtime_context, offset);
}

}  // namespace ppc::codegen
