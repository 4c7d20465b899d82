// Source text to an unchecked tree. Safe to call from any thread. A syntax error throws `Error`.
#pragma once
#include <memory>
#include <vector>

#include "compiler/frontend/ast.h"
#include "compiler/frontend/deprecations.h"
#include "compiler/frontend/options.h"

namespace ppc::frontend {

[[nodiscard]] ast::Program parse_program(SourceFile source, const FrontendOptions& frontend_options,
                                         DeprecationLog& deprecations);

/// A function without its body, from text that starts with its signature.
[[nodiscard]] std::unique_ptr<ast::Function> parse_signature(const SourceSpan& text);

/// One statement, which must be all of the text.
[[nodiscard]] ast::StmtPtr parse_statement(const SourceSpan& text);

}  // namespace ppc::frontend
