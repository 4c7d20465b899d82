// The signatures of the functions that take a function.
#pragma once
#include <span>
#include <string>
#include <string_view>

namespace ppc::frontend {

/// Each part of the signature is Stan source text.
struct HigherOrder {
  std::string_view name;
  std::string_view result;
  std::string_view callback;
  std::string_view arguments;  ///< The arguments after the callback.
  std::string_view controls;   ///< The control arguments after those, starting with a comma.
  bool variadic = false;       ///< Further arguments go to the callback. A program cannot define this name.
  bool optional_controls = false;
};

[[nodiscard]] std::span<const HigherOrder> higher_order_functions();

/// Returns null if no higher-order function has this name.
[[nodiscard]] const HigherOrder* find_higher_order(std::string_view name);

/// "`real reduce_sum(f, array[] real x, int grainsize, ...)` with `real f(...)`".
[[nodiscard]] std::string describe(const HigherOrder& function);

}  // namespace ppc::frontend
