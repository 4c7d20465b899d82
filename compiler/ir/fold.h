#pragma once
#include <vector>

#include "compiler/ir/builder.h"

namespace ppc::ir {

/// Returns a simpler value equal to the pure operation, or null. May reorder `operands` into their canonical
/// order. Every rule holds for NaN and infinity; only the sign of a zero may change. A product that replaces
/// the operation inherits `tolerance`.
[[nodiscard]] Value fold(Builder& builder, Op op, std::vector<Value>& operands, Tolerance tolerance);

/// Returns the result of `primitive` if all `operands` are constants, or null.
[[nodiscard]] Value fold_primitive(Builder& builder, const abi::Primitive& primitive,
                                   const std::vector<Value>& operands);

}  // namespace ppc::ir
