#include "stdlib/kernels/registry.h"

#include <algorithm>
#include <array>

#include "stdlib/kernels/families.h"

namespace ppc::abi {
namespace {

constexpr std::array kPrimitiveFamilies{
    get_libm_primitives,   get_special_primitives,  get_tail_primitives,   get_hypergeometric_primitives,
    get_wiener_primitives, get_integral_primitives, get_bessel_primitives,
};

constexpr std::array kKernelFamilies{
    get_random_kernels,
    get_dense_kernels,
    get_sorting_kernels,
    get_hypergeometric_kernels,
};

template <typename Row>
const Row* find_in(const auto& families, std::string_view name) {
  for (const auto& family : families) {
    const std::span<const Row> table = family();
    const auto row = std::ranges::find(table, name, &Row::name);
    if (row != table.end()) return &*row;
  }
  return nullptr;
}

}  // namespace

const Primitive* find_primitive(std::string_view name) {
  return find_in<Primitive>(kPrimitiveFamilies, name);
}

const Kernel* find_kernel(std::string_view name) { return find_in<Kernel>(kKernelFamilies, name); }

}  // namespace ppc::abi
