#pragma once
#include <fast_float/fast_float.h>

#include <cmath>
#include <memory>
#include <string_view>

namespace ppc::data {

/// The readers' lookahead for a plain number and its separator. Longer text takes the slow path.
inline constexpr std::size_t kPlainNumberLookahead = 1024;

/// Parses the number at the start of `text`, and returns its length. Returns 0 unless it is finite and below
/// 2^53 in magnitude. This is the fast path of the readers' inner loops, which fall back to `parse_number`.
[[nodiscard]] inline std::size_t scan_plain_number(std::string_view text, double& number) {
  const char* const first = std::to_address(text.begin());
  const auto [end, status] = fast_float::from_chars(first, first + text.size(), number);
  return status == std::errc{} && std::abs(number) < 0x1p53 ? end - first : 0;
}

}  // namespace ppc::data
