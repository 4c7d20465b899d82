#include "runtime/data/number.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "runtime/data/text.h"

namespace ppc::data {

std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const first = std::to_address(text.begin());
  const char* const last = std::to_address(text.end());
  Number number;
  const auto [end, status] = fast_float::from_chars(first, last, number.real);
  if (status == std::errc::invalid_argument || end != last) return std::nullopt;
  std::int64_t integer = 0;
  if (std::abs(number.real) >= 0x1p53 &&
      std::from_chars(first, last, integer) == std::from_chars_result{last, {}}) {
    number.integer = integer;
  }
  return number;
}

std::optional<Number> parse_number_or_boolean(std::string_view text) {
  if (equal_ignoring_case(text, "true")) return Number{1};
  if (equal_ignoring_case(text, "false")) return Number{0};
  return parse_number(text);
}

}  // namespace ppc::data
