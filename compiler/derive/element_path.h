#pragma once
#include <optional>

#include "compiler/derive/rewriter.h"

namespace ppc::derive {

/// Returns the indices, such as "[a + i - 1, j]", at which the viewed variable holds `view[element]`.
/// Returns nothing if they cannot be written in one pair of brackets.
[[nodiscard]] std::optional<std::string> format_element_path(const ast::Expr& view,
                                                             const std::vector<std::string>& element,
                                                             Rewriter& rewriter);

}  // namespace ppc::derive
