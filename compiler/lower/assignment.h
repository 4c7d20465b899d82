#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// The right side is evaluated in full before any element is written. It is copied only if it aliases the
/// left side.
void lower_assignment(Frame& frame, const ast::Assignment& assignment, const SourceSpan& span);

}  // namespace ppc::lower
