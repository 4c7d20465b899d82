// Scalar and vector loads and stores.
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/codegen/emitter.h"

namespace ppc::codegen {
namespace {

using ir::Op;

constexpr llvm::Align kElementAlignment = llvm::Align::Constant<8>();

}  // namespace

void Memory::emit(ir::Inst& inst) {
  if (inst.op == Op::Alloc) return allocate(inst);
  if (inst.op == Op::Resize) return resize(inst.operand(0), context_.get(inst.operand(1)));
  if (inst.op == Op::Size) return context_.define(&inst, size(inst.operand(0)));

  const bool has_lane_copies = inst.operand(0)->lanes == ir::Lanes::Varying;
  const ir::Lanes index = find(inst.operand(0)).is_cell ? ir::Lanes::Uniform : inst.operand(1)->lanes;
  if (index == ir::Lanes::Uniform) return has_lane_copies ? access_own_lane(inst) : access_scalar(inst);
  return index == ir::Lanes::Consecutive && !has_lane_copies ? access_consecutive(inst)
                                                             : access_scattered(inst);
}

llvm::Type* Memory::get_stored_type(ir::Value buffer) {
  return buffer->width == 1 ? context_.scalar_type(buffer->type)
                            : context_.vector_type(buffer->type, buffer->width);
}

llvm::Value* Memory::element(ir::Value buffer, llvm::Value* index) {
  return find(buffer).is_cell ? data(buffer) : b_.CreateGEP(get_stored_type(buffer), data(buffer), index);
}

llvm::Value* Memory::load(ir::Value buffer, llvm::Value* index) {
  llvm::LoadInst* loaded = b_.CreateLoad(get_stored_type(buffer), element(buffer, index));
  if (!find(buffer).is_cell) loaded->setAlignment(kElementAlignment);
  return loaded;
}

void Memory::store(ir::Value buffer, llvm::Value* index, llvm::Value* value) {
  // LLVM searches all its real constants for each new one, which is slow for a long literal.
  if (llvm::isa<llvm::ConstantFP>(value) && value->getType()->isDoubleTy() && !find(buffer).is_cell)
    value = b_.CreateBitCast(value, b_.getInt64Ty());
  llvm::StoreInst* stored = b_.CreateStore(value, element(buffer, index));
  if (!find(buffer).is_cell) stored->setAlignment(kElementAlignment);
}

llvm::Value* Memory::emit_add(llvm::Value* x, llvm::Value* y) {
  return x->getType()->isFPOrFPVectorTy() ? b_.CreateFAdd(x, y) : b_.CreateAdd(x, y);
}

llvm::Value* Memory::sum_lanes(llvm::Value* vector) {
  if (!vector->getType()->isFPOrFPVectorTy()) return b_.CreateAddReduce(vector);
  auto* sum = llvm::cast<llvm::Instruction>(
      b_.CreateFAddReduce(llvm::ConstantFP::getNegativeZero(b_.getDoubleTy()), vector));
  sum->setHasAllowReassoc(true);
  return sum;
}

llvm::Value* Memory::zero_inactive_lanes(ir::Value value) {
  llvm::Value* vector = context_.vector(value);
  return context_.blend(vector, llvm::Constant::getNullValue(vector->getType()));
}

void Memory::access_scalar(ir::Inst& inst) {
  ir::Value buffer = inst.operand(0);
  llvm::Value* index = context_.get(inst.operand(1));
  if (inst.op == Op::Load) return context_.define(&inst, load(buffer, index));
  llvm::Value* value = inst.lanes == ir::Lanes::Varying ? sum_lanes(zero_inactive_lanes(inst.operand(2)))
                                                        : context_.get(inst.operand(2));
  store(buffer, index, inst.op == Op::AddTo ? emit_add(load(buffer, index), value) : value);
}

void Memory::access_own_lane(ir::Inst& inst) {
  ir::Value buffer = inst.operand(0);
  llvm::Value* index = context_.get(inst.operand(1));
  llvm::Value* old = load(buffer, index);
  if (inst.op == Op::Load) return context_.define(&inst, context_.width == 1 ? sum_lanes(old) : old);
  if (buffer->width < context_.width) {
    llvm::Value* value = zero_inactive_lanes(inst.operand(2));
    for (int half = context_.width / 2; half >= buffer->width; half /= 2) {
      value = emit_add(b_.CreateShuffleVector(value, llvm::createSequentialMask(0, half, 0)),
                       b_.CreateShuffleVector(value, llvm::createSequentialMask(half, half, 0)));
    }
    return store(buffer, index, emit_add(old, value));
  }
  llvm::Value* value = context_.vector(inst.operand(2));
  if (inst.op == Op::AddTo) value = emit_add(old, value);
  // Lanes that were inactive when the buffer was allocated never read it.
  store(buffer, index, context_.mask == find(buffer).mask ? value : context_.blend(value, old));
}

void Memory::access_consecutive(ir::Inst& inst) {
  llvm::Value* address = element(inst.operand(0), context_.get(inst.operand(1)));
  llvm::Type* type = context_.vector_type(inst.operand(0)->type, context_.width);
  const auto read = [&]() -> llvm::Value* {
    if (context_.mask == nullptr) return b_.CreateAlignedLoad(type, address, kElementAlignment);
    return b_.CreateMaskedLoad(type, address, kElementAlignment, context_.mask,
                               llvm::Constant::getNullValue(type));
  };
  if (inst.op == Op::Load) return context_.define(&inst, read());
  llvm::Value* value = context_.vector(inst.operand(2));
  if (inst.op == Op::AddTo) value = emit_add(read(), value);
  if (context_.mask == nullptr) {
    b_.CreateAlignedStore(value, address, kElementAlignment);
  } else {
    b_.CreateMaskedStore(value, address, kElementAlignment, context_.mask);
  }
}

void Memory::access_scattered(ir::Inst& inst) {
  ir::Value buffer = inst.operand(0);
  llvm::Type* type = context_.scalar_type(buffer->type);
  // In an addition, inactive lanes add zero to element 0, which exists since some lane is active.
  llvm::Value* indices =
      inst.op == Op::AddTo ? zero_inactive_lanes(inst.operand(1)) : context_.vector(inst.operand(1));
  if (buffer->width > 1) {
    indices = b_.CreateAdd(b_.CreateMul(indices, llvm::ConstantInt::get(indices->getType(), buffer->width)),
                           b_.CreateAnd(context_.create_lane_indices(), buffer->width - 1));
  }
  llvm::Value* start = data(buffer);
  if (inst.op == Op::Load) {
    llvm::Type* vector = context_.vector_type(buffer->type, context_.width);
    return context_.define(
        &inst, b_.CreateMaskedGather(vector, b_.CreateGEP(type, start, indices), kElementAlignment,
                                     context_.mask, llvm::Constant::getNullValue(vector)));
  }
  if (inst.op == Op::Store) {
    b_.CreateMaskedScatter(context_.vector(inst.operand(2)), b_.CreateGEP(type, start, indices),
                           kElementAlignment, context_.mask);
    return;
  }

  // Adds lane by lane, since indices may repeat. Spilling the vectors is faster than extracting their
  // elements.
  const auto spill = [&](llvm::Value* vector) {
    llvm::Value* slot = context_.allocate_stack_slot(vector->getType());
    b_.CreateStore(vector, slot, true);
    return [this, slot, element = vector->getType()->getScalarType()](int lane) {
      return b_.CreateLoad(element, b_.CreateConstGEP1_64(element, slot, lane), true);
    };
  };
  const auto index_in = spill(indices);
  const auto value_in = spill(zero_inactive_lanes(inst.operand(2)));
  for (int lane = 0; lane < context_.width; ++lane) {
    llvm::Value* address = b_.CreateGEP(type, start, index_in(lane));
    llvm::Value* value = value_in(lane);
    b_.CreateStore(emit_add(b_.CreateLoad(type, address), value), address);
  }
}

}  // namespace ppc::codegen
