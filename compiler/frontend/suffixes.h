// What the end of a function's name means, and where it lets the function be called.
#pragma once
#include <string>
#include <string_view>

#include "compiler/frontend/scope.h"

namespace ppc::frontend {

/// Ends in `_lpdf` or `_lpmf`.
[[nodiscard]] bool is_density(std::string_view name);

/// A density or a cumulative function: it returns a real, and is called with a bar.
[[nodiscard]] bool has_probability_suffix(std::string_view name);

/// Draws random numbers, or adds to the log density.
[[nodiscard]] bool has_effect_suffix(std::string_view name);

/// With `_lpdf` for `_lupdf`, and `_lpmf` for `_lupmf`.
[[nodiscard]] std::string normalized_name(std::string name);

// Each of these fails unless the scope allows what the program does, which `what` names for the message.

void require_callable(std::string_view name, const SourceSpan& span, const Scope& scope);
void require_model(const SourceSpan& span, std::string_view what, const Scope& scope);
void require_jacobian(const SourceSpan& span, std::string_view what, const Scope& scope);

}  // namespace ppc::frontend
