// The locations where generated code can fail or print, and the text of each.
#pragma once
#include <string>
#include <variant>
#include <vector>

#include "compiler/frontend/ast.h"
#include "support/abi.h"

namespace ppc::lower {

struct Site {
  /// A scalar takes one slot; any other value takes a span and sizes for each leaf.
  struct Placeholder {
    ast::Type type;
    bool exact = false;  ///< If true, a real is formatted with all its digits instead of six.
  };

  SourceSpan span;       ///< Always in the user's source.
  std::string function;  ///< The library function that the user called there, if the site is inside it.
  std::vector<std::variant<std::string, Placeholder>>
      text;  ///< Empty if a kernel supplies the message, or messages are disabled.

  [[nodiscard]] std::string fill(const abi::Slot* values) const;
};

/// Indexed by `ir::Inst::site`.
using Sites = std::vector<Site>;

/// Returns the diagnostic for the failure that `context` records.
[[nodiscard]] Diagnostic describe_failure(const Sites& sites, const abi::Context& context);

}  // namespace ppc::lower
