#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// Scalars are read at once. Containers may be lazy, and must be used before the next assignment.
[[nodiscard]] Leaves evaluate(Frame& frame, const ast::Expr& expr);
/// `expr` must hold no tuple.
[[nodiscard]] Tensor evaluate_tensor(Frame& frame, const ast::Expr& expr);
[[nodiscard]] ir::Value evaluate_scalar(Frame& frame, const ast::Expr& expr);
[[nodiscard]] Operand evaluate_operand(Frame& frame, const ast::Expr& expr);
/// Returns a Bool that is true if the scalar `expr` is nonzero.
[[nodiscard]] ir::Value evaluate_condition(Frame& frame, const ast::Expr& expr);

/// Returns the memory that the left side of an assignment refers to.
[[nodiscard]] Leaves evaluate_lvalue(Frame& frame, const ast::Expr& expr);

/// Applies `op` elementwise. Either operand may be a scalar.
[[nodiscard]] Tensor arithmetic(const Context& context, ast::BinaryOp op, Tensor left, Tensor right);
/// Stacks `parts`, which must have the same shape, along a new first axis.
[[nodiscard]] Tensor stack(const Context& context, const ast::Type& type, const std::vector<Tensor>& parts);

}  // namespace ppc::lower
