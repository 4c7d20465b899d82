#pragma once
#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "ppc/error.h"

namespace ppc::test {

inline bool contains_text(std::string_view text, std::string_view part) { return text.contains(part); }

inline void check_contains(const std::string& message, std::string_view expected) {
  CHECK_MESSAGE(contains_text(message, expected), "expected `", std::string(expected), "` in:\n", message);
}

inline void check_contains(const std::string& message, std::initializer_list<std::string_view> parts) {
  for (const std::string_view expected : parts) check_contains(message, expected);
}

/// Returns the message of the `Error` that `action` throws, or an empty string.
inline std::string catch_error_message(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

/// Returns the diagnostics of the `Error` that `action` throws, or an empty list.
inline std::vector<Diagnostic> catch_diagnostics(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.get_diagnostics();
  }
  return {};
}

}  // namespace ppc::test
