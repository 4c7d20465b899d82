// Calls of maths functions: the C library's scalar code, or a SIMD algorithm where the tolerance allows one.
#include <llvm/Analysis/VectorUtils.h>

#include <cmath>

#include "compiler/codegen/emitter.h"
#include "compiler/codegen/host.h"
#include "compiler/codegen/support.h"
#include "compiler/codegen/vector_math.h"
#include "compiler/ir/cost.h"

namespace ppc::codegen {
namespace {

using ir::Op;

const void* get_scalar_address(const ir::Inst& inst) {
  if (inst.op == Op::Primitive) return inst.primitive->address;
  using Unary = double (*)(double);
  return reinterpret_cast<const void*>(inst.op == Op::Exp   ? Unary{std::exp}
                                       : inst.op == Op::Log ? Unary{std::log}
                                                            : Unary{std::log1p});
}

llvm::Value* call_pure(EmitContext& context, const void* address, const Operands& x) {
  llvm::CallInst* call = context.call(address, x[0]->getType(), x);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return call;
}

/// Calls the C library's SIMD function on whole host vectors, since its narrower variants round differently.
llvm::Value* call_on_host_vectors(EmitContext& context, const void* address, const Operands& x) {
  // An inactive lane holds any value, and a special argument sends the whole call down a slow path.
  constexpr double kOrdinaryArgument = 0.75;
  const int host_width = get_host_vector_width();
  llvm::SmallVector<llvm::Value*> results;
  for (int first = 0; first < context.width; first += host_width) {
    llvm::SmallVector<int> source_lanes;
    for (int lane = first; lane < first + host_width; ++lane) source_lanes.push_back(lane % context.width);
    Operands part;
    for (llvm::Value* operand : x) {
      llvm::Value* masked =
          context.blend(operand, llvm::ConstantFP::get(operand->getType(), kOrdinaryArgument));
      part.push_back(context.b.CreateShuffleVector(masked, source_lanes));
    }
    results.push_back(call_pure(context, address, part));
  }
  return results.size() > 1
             ? llvm::concatenateVectors(context.b, results)
             : context.b.CreateShuffleVector(results[0], llvm::createSequentialMask(0, context.width, 0));
}

llvm::Value* call_lane_by_lane(EmitContext& context, const ir::Inst& inst, const Operands& x) {
  llvm::IRBuilder<>& b = context.b;
  llvm::Type* vector = x[0]->getType();
  llvm::Value* memory = context.allocate_stack_slot(vector, std::ssize(x));
  for (std::size_t k = 0; k < x.size(); ++k) b.CreateStore(x[k], b.CreateConstGEP1_64(vector, memory, k));
  llvm::Value* active_lanes =
      context.mask == nullptr
          ? b.getInt64(~0ULL)
          : b.CreateZExt(b.CreateBitCast(context.mask, b.getIntNTy(context.width)), b.getInt64Ty());
  context.call(reinterpret_cast<void*>(support::map_lanes), b.getVoidTy(),
               {b.getInt64(reinterpret_cast<std::uintptr_t>(get_scalar_address(inst))), b.getInt64(x.size()),
                memory, b.getInt64(context.width), active_lanes});
  return b.CreateLoad(vector, memory);
}

/// Calls the scalar function for the lanes in which `partial` is not valid.
llvm::Value* fill_invalid_lanes(EmitContext& context, const ir::Inst& inst, const Operands& x,
                                const PartialResult& partial) {
  llvm::IRBuilder<>& b = context.b;
  llvm::Value* result = context.allocate_stack_slot(partial.result->getType());
  llvm::Value* is_invalid = b.CreateNot(partial.is_valid);
  b.CreateStore(partial.result, result);
  context.emit_if(context.any(is_invalid), [&] {
    llvm::Value* outer_mask = std::exchange(context.mask, context.restrict(is_invalid));
    b.CreateStore(b.CreateSelect(is_invalid, call_lane_by_lane(context, inst, x), partial.result), result);
    context.mask = outer_mask;
  });
  return b.CreateLoad(partial.result->getType(), result);
}

llvm::Value* emit_simd_algorithm(EmitContext& context, const ir::Inst& inst, const Operands& x) {
  const ir::Range& range = inst.operand(0)->range;
  if (inst.op == Op::Exp) return vector_exp(context.b, x[0], range);
  if (inst.op == Op::Log) return vector_log(context.b, x[0], range);
  if (inst.op == Op::Log1p) {
    // A narrow range selects another series, which rounds differently.
    return vector_log1p(context.b, x[0], inst.tolerance == ir::Tolerance::Consistent ? ir::Range{} : range);
  }
  const std::string_view name = inst.primitive->name;
  if (name == "lgamma") return fill_invalid_lanes(context, inst, x, vector_lgamma(context.b, x[0]));
  if (name == "digamma") return fill_invalid_lanes(context, inst, x, vector_digamma(context.b, x[0]));
  const void* address = find_vector_function(name, inst.primitive->arity, get_host_vector_width());
  return address != nullptr ? call_on_host_vectors(context, address, x) : call_lane_by_lane(context, inst, x);
}

/// Runs the SIMD algorithm on scalars, in the narrowest vector.
llvm::Value* emit_simd_algorithm_on_scalars(EmitContext& context, const ir::Inst& inst, Operands x) {
  const int outer_width = std::exchange(context.width, 2);
  llvm::Value* outer_mask = std::exchange(context.mask, nullptr);
  for (llvm::Value*& operand : x) operand = context.b.CreateVectorSplat(context.width, operand);
  llvm::Value* result = emit_simd_algorithm(context, inst, x);
  context.width = outer_width;
  context.mask = outer_mask;
  return context.b.CreateExtractElement(result, std::uint64_t{0});
}

}  // namespace

llvm::Value* emit_math_call(EmitContext& context, const ir::Inst& inst, const Operands& operands) {
  if (inst.op == Op::Primitive && inst.primitive->name == "fma" && host_has_fma())
    return context.b.CreateIntrinsic(llvm::Intrinsic::fma, {operands[0]->getType()}, operands);
  const bool is_vector = operands[0]->getType()->isVectorTy();
  if (!ir::has_vector_form(inst))
    return is_vector ? call_lane_by_lane(context, inst, operands)
                     : call_pure(context, get_scalar_address(inst), operands);
  return is_vector ? emit_simd_algorithm(context, inst, operands)
                   : emit_simd_algorithm_on_scalars(context, inst, operands);
}

}  // namespace ppc::codegen
