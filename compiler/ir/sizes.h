#pragma once

#include "compiler/ir/builder.h"

// Arithmetic on the sizes of buffers. A result is exact up to `abi::kMaxElements`. Past that it may be too
// low, but never wraps round to a size that could be allocated.
namespace ppc::ir {

[[nodiscard]] inline Value clamp_size(Builder& b, Value size) {
  return b.apply(Op::Min, {size, b.integer(abi::kMaxElements + 1)});
}

[[nodiscard]] inline Value add_sizes(Builder& b, Value x, Value y) {
  Value first = clamp_size(b, x);
  return b.add(first, clamp_size(b, y));
}

[[nodiscard]] inline Value multiply_sizes(Builder& b, Value x, Value y) {
  if (x->is_int(1)) return y;
  Value first = clamp_size(b, x);
  return b.mul(first, clamp_size(b, y));
}

}  // namespace ppc::ir
