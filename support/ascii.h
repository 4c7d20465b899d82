#pragma once

/// Character classes of the C locale. Those of <cctype> depend on the host program's locale.
namespace ppc::ascii {

[[nodiscard]] constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
[[nodiscard]] constexpr bool is_printable(char c) { return c >= ' ' && c <= '~'; }
[[nodiscard]] constexpr char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

}  // namespace ppc::ascii
