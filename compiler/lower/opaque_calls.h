#pragma once

#include <span>

#include "compiler/lower/tensor.h"

// Solvers and host functions are opaque to differentiation. Each takes its arguments concatenated in one
// vector, and returns rows: a value, and then its derivatives.
namespace ppc::lower {

/// Copies the parts, as reals and each in its standard layout, into a fresh vector. Each part becomes a view
/// of its copy.
[[nodiscard]] Tensor pack(ir::Builder& b, std::span<Tensor* const> parts);

/// Returns the value of `row`, whose derivatives are with respect to the elements of `directions` in order.
[[nodiscard]] ir::Value value_with_derivatives(ir::Builder& b, const Tensor& row,
                                               std::span<const Tensor> directions);

}  // namespace ppc::lower
