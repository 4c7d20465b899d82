// Errors of the front end.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "compiler/frontend/source.h"

namespace ppc::frontend {

/// Throws `Error` for an invalid program.
[[noreturn]] void fail(const SourceSpan& span, std::string_view message, std::string_view help = {});

/// Fails for a part of Stan that ppc leaves out, such as "complex numbers".
[[noreturn]] void fail_unsupported(const SourceSpan& span, std::string_view feature);

[[noreturn]] void fail_nested_too_deeply(const SourceSpan& span);

/// Returns "did you mean `sigma`?" for the candidate nearest to `name`, or an empty string if none is near.
[[nodiscard]] std::string suggest(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace ppc::frontend
