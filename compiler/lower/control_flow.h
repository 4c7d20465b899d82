// Statements. The IR has no jumps, so `break`, `continue` and `return` become the other side of a branch
// where they can, and otherwise clear a flag that guards what they skip.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// Lowers a block of the program. The variables at its top stay visible.
void lower_block(Frame& frame, const ast::Block& block);

/// Lowers a function's body in the current block, and returns its result.
[[nodiscard]] Leaves lower_function_body(Frame& frame, const ast::Stmt& body, const ast::Type& result);

}  // namespace ppc::lower
