// Locale-independent parsing of numbers.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace ppc::data {

struct Number {
  double real = 0;
  std::optional<std::int64_t>
      integer;  ///< Present if the text is an integer that `real` may not represent exactly.
};

/// Parses all of `text` as a decimal number, an infinity or NaN, with correct rounding.
[[nodiscard]] std::optional<Number> parse_number(std::string_view text);
/// Like `parse_number`, but also accepts `true` and `false`, ignoring case.
[[nodiscard]] std::optional<Number> parse_number_or_boolean(std::string_view text);

}  // namespace ppc::data
