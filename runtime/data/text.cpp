#include "runtime/data/text.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/ascii.h"

namespace ppc::data {

std::string_view strip_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string_view get_first_line(std::string_view text) {
  text = text.substr(0, text.find('\n'));
  return text.substr(0, text.find('\r'));
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii::to_lower, ascii::to_lower);
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMaxBytes = 60;
  return fmt::format("{:?}{}", text.substr(0, kMaxBytes), text.size() > kMaxBytes ? "..." : "");
}

std::string format_truncated_list(std::span<const std::string> items, std::size_t max_count) {
  if (items.size() <= max_count) return fmt::to_string(fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.first(max_count), ", "), items.size() - max_count);
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace ppc::data
