// Source text to tokens. Not thread-safe: ANTLR's lexers share the automaton that they build.
#pragma once
#include <memory>
#include <vector>

#include "compiler/frontend/deprecations.h"
#include "compiler/frontend/options.h"

namespace ppc::frontend {

struct Token {
  std::size_t kind;  ///< From grammar/StanLexer.g4.
  SourceSpan span;
};

/// The options for finding included files, and the list that owns them.
struct Includes {
  const FrontendOptions& frontend_options;
  std::vector<std::unique_ptr<SourceFile>>& files;
};

/// Returns the tokens of `text` and of what it includes, disambiguated as the lexer grammar describes,
/// followed by an end token.
[[nodiscard]] std::vector<Token> scan(const SourceSpan& text, const Includes& includes,
                                      DeprecationLog& deprecations);

}  // namespace ppc::frontend
