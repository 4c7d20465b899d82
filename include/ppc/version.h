#pragma once
#include <string_view>

#pragma GCC visibility push(default)
namespace ppc {

/// Such as "1.2.3". It views a string literal.
[[nodiscard]] std::string_view version();

}  // namespace ppc
#pragma GCC visibility pop
