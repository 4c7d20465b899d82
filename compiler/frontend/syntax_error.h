#pragma once
#include "compiler/frontend/scanner.h"

namespace antlr4 {
class Parser;
}

namespace ppc::frontend {

/// Throws `Error` at the parser's current token, naming the likeliest cause.
[[noreturn]] void fail_on_syntax(antlr4::Parser& parser, const std::vector<Token>& tokens);

}  // namespace ppc::frontend
