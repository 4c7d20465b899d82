// Inline SIMD algorithms for the functions that dominate densities. Unlike calls of the C library they
// clobber no registers, overlap with the surrounding code, and have no slow path for extreme arguments.
#pragma once
#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/range.h"

namespace ppc::codegen {

// These are within two units in the last place, and correct for zeros, subnormals, infinities and NaN.
// `range` bounds the argument, so that code for impossible cases is omitted.
[[nodiscard]] llvm::Value* vector_exp(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range);
[[nodiscard]] llvm::Value* vector_log(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range);
[[nodiscard]] llvm::Value* vector_log1p(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range);

/// `result` has at least twelve correct digits in the lanes where `is_valid` is true.
struct PartialResult {
  llvm::Value* result;
  llvm::Value* is_valid;
};

// Both cover positive arguments, except close to a root.
[[nodiscard]] PartialResult vector_lgamma(llvm::IRBuilder<>& b, llvm::Value* x);
[[nodiscard]] PartialResult vector_digamma(llvm::IRBuilder<>& b, llvm::Value* x);

}  // namespace ppc::codegen
