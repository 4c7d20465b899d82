// The statements that add to the log density.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

[[nodiscard]] ir::Value get_current_target(Emitter& b);

void lower_increment(Frame& frame, const ast::Increment& increment, const SourceSpan& span);
void lower_tilde(Frame& frame, const ast::Tilde& tilde, const SourceSpan& span);

}  // namespace ppc::lower
