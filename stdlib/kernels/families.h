// Each family of C++ functions exports a table, which registry.cpp searches.
#pragma once
#include <span>

#include "stdlib/kernels/registry.h"

namespace ppc::abi {

/// Returns the table entry for a function of doubles.
template <typename... Doubles>
[[nodiscard]] Primitive make_primitive(std::string_view name, double (*function)(Doubles...)) {
  return {.name = name, .arity = sizeof...(Doubles), .address = reinterpret_cast<void*>(function)};
}

[[nodiscard]] std::span<const Primitive> get_libm_primitives();
[[nodiscard]] std::span<const Primitive> get_special_primitives();
[[nodiscard]] std::span<const Primitive> get_tail_primitives();
[[nodiscard]] std::span<const Primitive> get_hypergeometric_primitives();
[[nodiscard]] std::span<const Primitive> get_bessel_primitives();
[[nodiscard]] std::span<const Primitive> get_wiener_primitives();
[[nodiscard]] std::span<const Primitive> get_integral_primitives();

[[nodiscard]] std::span<const Kernel> get_random_kernels();
[[nodiscard]] std::span<const Kernel> get_dense_kernels();
[[nodiscard]] std::span<const Kernel> get_sorting_kernels();
[[nodiscard]] std::span<const Kernel> get_hypergeometric_kernels();

}  // namespace ppc::abi
