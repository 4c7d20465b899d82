// String helpers for parsing data and formatting messages.
#pragma once
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace ppc::data {

[[nodiscard]] std::string_view strip_byte_order_mark(std::string_view text);
/// Returns `text` up to the first line feed or carriage return.
[[nodiscard]] std::string_view get_first_line(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);
/// Returns `text` quoted, escaped for a terminal, and truncated if it is long.
[[nodiscard]] std::string quote(std::string_view text);
/// Returns "a, b, c and 7 more", with at most `max_count` items.
[[nodiscard]] std::string format_truncated_list(std::span<const std::string> items,
                                                std::size_t max_count = 20);
/// Returns "1 row" or "2 rows".
[[nodiscard]] std::string format_count(std::size_t count, std::string_view noun);

}  // namespace ppc::data
