// `print`, `reject` and `fatal_error`.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

void lower_report(Frame& frame, const ast::Message& report, const SourceSpan& span);

/// `if (condition) reject(...)`, or the same with `fatal_error`.
void fail_if(Frame& frame, ir::Value condition, const ast::Message& report, const SourceSpan& span);

}  // namespace ppc::lower
