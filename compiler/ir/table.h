#pragma once
#include <new>

#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Returns a new bound buffer of the entry, in which element k has the bits `get_bits(k)`.
[[nodiscard]] Value create_table(Module& module, Type type, std::size_t size, auto&& get_bits) {
  auto array = std::make_shared<Array>(type);
  if (!array->resize(static_cast<std::int64_t>(size))) throw std::bad_alloc();
  for (std::size_t k = 0; k < size; ++k) array->integers()[k] = get_bits(k);
  array->freeze(Array::State::Bound);
  return module.global(module.entry(), array);
}

[[nodiscard]] inline Value create_table(Module& module, Type type, const std::vector<std::int64_t>& bits) {
  return create_table(module, type, bits.size(), [&](std::size_t k) { return bits[k]; });
}

}  // namespace ppc::ir
