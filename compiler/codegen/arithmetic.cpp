#include "compiler/codegen/emitter.h"

namespace ppc::codegen {
namespace {

using ir::Op;

/// A product keeps the flag that allows fusing only if its tolerance does.
llvm::Value* emit_product(llvm::IRBuilder<>& b, const ir::Inst& inst, const Operands& x) {
  const llvm::IRBuilderBase::FastMathFlagGuard guard(b);
  if (inst.tolerance != ir::Tolerance::Absolute) b.clearFastMathFlags();
  return b.CreateFMul(x[0], x[1]);
}

llvm::Value* emit_real(EmitContext& context, const ir::Inst& inst, const Operands& x) {
  llvm::IRBuilder<>& b = context.b;
  switch (inst.op) {
    case Op::Add: return b.CreateFAdd(x[0], x[1]);
    case Op::Sub: return b.CreateFSub(x[0], x[1]);
    case Op::Mul: return emit_product(b, inst, x);
    case Op::Div: return b.CreateFDiv(x[0], x[1]);
    case Op::Neg: return b.CreateFNeg(x[0]);
    case Op::Abs: return b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x[0]);
    case Op::Sqrt: return b.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x[0]);
    case Op::Floor: return b.CreateUnaryIntrinsic(llvm::Intrinsic::floor, x[0]);
    case Op::Exp:
    case Op::Log:
    case Op::Log1p:
    case Op::Primitive: return emit_math_call(context, inst, x);
    case Op::Scale: {
      llvm::Value* zero = llvm::Constant::getNullValue(x[0]->getType());
      return b.CreateSelect(b.CreateFCmpUNE(x[0], zero), emit_product(b, inst, x), zero);
    }
    case Op::ToInt:
      return b.CreateIntrinsic(x[0]->getType()->getWithNewType(b.getInt64Ty()), llvm::Intrinsic::fptosi_sat,
                               x);
    case Op::Eq: return b.CreateFCmpOEQ(x[0], x[1]);
    case Op::Ne: return b.CreateFCmpUNE(x[0], x[1]);
    case Op::Lt: return b.CreateFCmpOLT(x[0], x[1]);
    case Op::Le: return b.CreateFCmpOLE(x[0], x[1]);
    default: return x[0];  // Derived
  }
}

/// The processor traps on a zero divisor and on the minimum integer divided by -1, even in an inactive lane.
llvm::Value* emit_division(llvm::IRBuilder<>& b, Op op, llvm::Value* x, llvm::Value* y) {
  llvm::Value* one = llvm::ConstantInt::get(y->getType(), 1);
  llvm::Value* traps = b.CreateICmpULE(b.CreateAdd(y, one), one);
  llvm::Value* divisor = b.CreateSelect(traps, one, y);
  return op == Op::Rem ? b.CreateSRem(x, divisor)
                       : b.CreateSelect(traps, b.CreateMul(x, y), b.CreateSDiv(x, divisor));
}

llvm::Value* emit_integer(llvm::IRBuilder<>& b, Op op, const Operands& x) {
  switch (op) {
    case Op::Add: return b.CreateAdd(x[0], x[1]);
    case Op::Sub: return b.CreateSub(x[0], x[1]);
    case Op::Mul: return b.CreateMul(x[0], x[1]);
    case Op::Div:
    case Op::Rem: return emit_division(b, op, x[0], x[1]);
    case Op::Neg: return b.CreateNeg(x[0]);
    case Op::Abs: return b.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x[0], b.getFalse());
    case Op::Min: return b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, x[0], x[1]);
    case Op::Max: return b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, x[0], x[1]);
    case Op::ToReal: return b.CreateSIToFP(x[0], x[0]->getType()->getWithNewType(b.getDoubleTy()));
    case Op::Eq: return b.CreateICmpEQ(x[0], x[1]);
    case Op::Ne: return b.CreateICmpNE(x[0], x[1]);
    case Op::Lt: return b.CreateICmpSLT(x[0], x[1]);
    case Op::Le: return b.CreateICmpSLE(x[0], x[1]);
    case Op::And: return b.CreateAnd(x[0], x[1]);
    case Op::Or: return b.CreateOr(x[0], x[1]);
    case Op::Not: return b.CreateNot(x[0]);
    default: return b.CreateSelect(x[0], x[1], x[2]);
  }
}

}  // namespace

llvm::Value* emit_arithmetic(EmitContext& context, const ir::Inst& inst) {
  Operands x;
  for (ir::Value operand : inst.operands) {
    x.push_back(inst.lanes == ir::Lanes::Varying ? context.vector(operand) : context.get(operand));
  }
  return inst.operand(0)->type == ir::Type::Real ? emit_real(context, inst, x)
                                                 : emit_integer(context.b, inst.op, x);
}

}  // namespace ppc::codegen
