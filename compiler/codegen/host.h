// All that the compiler assumes about the processor and the C library: x86-64 with glibc.
#pragma once
#include <string>
#include <string_view>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace ppc {

/// Returns the processor's name and the C library's version, which determine the last digits of results.
[[nodiscard]] std::string describe_host();

/// Returns the number of doubles in the widest vector register.
[[nodiscard]] int get_host_vector_width();

[[nodiscard]] bool host_has_fma();

/// Whether masked vector instructions cost no more than unmasked ones.
[[nodiscard]] bool host_has_lane_masks();

/// Emits x * 2^n for vectors of reals with integral n. Returns null if the processor has no instruction for
/// it.
[[nodiscard]] llvm::Value* host_scale_by_power_of_two(llvm::IRBuilderBase& b, llvm::Value* x, llvm::Value* n);

/// Returns the C library's variant of a maths function for vectors of `width` doubles, or null.
[[nodiscard]] void* find_vector_function(std::string_view name, int arity, int width);

}  // namespace ppc
