#include "runtime/data/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "runtime/data/text.h"

namespace ppc::data {

void append_exact(DataValue& value, const Number& number) {
  const auto truncated = [](double x) { return std::abs(x) < 0x1p63 ? static_cast<std::int64_t>(x) : 0; };
  while (value.integers.size() < value.reals.size()) {
    value.integers.push_back(truncated(value.reals[value.integers.size()]));
  }
  value.integers.push_back(number.integer.value_or(truncated(number.real)));
}

void mark_invalid(DataValue& value, DataValue::InvalidElement element) {
  value.reals[element.position] = std::numeric_limits<double>::quiet_NaN();
  ++value.invalid_count;
  const std::size_t count_of_kind =
      element.is_missing ? ++value.missing_count : value.invalid_count - value.missing_count;
  if (count_of_kind <= kMaxReportedElements) value.invalid_elements.push_back(std::move(element));
}

void append_invalid(DataValue& value, std::string reason) {
  append(value, {});
  mark_invalid(value, {value.reals.size() - 1, std::move(reason)});
}

void append_missing(DataValue& value, std::string_view marker) {
  append(value, {});
  const bool is_reported = value.missing_count < kMaxReportedElements;
  mark_invalid(value, {.position = value.reals.size() - 1,
                       .reason = is_reported ? fmt::format("is missing ({})", marker) : "",
                       .is_missing = true});
}

void append_non_number(DataValue& value, std::string_view text) {
  if (is_missing_marker(text)) return append_missing(value, text.empty() ? "blank" : text);
  if (value.invalid_count - value.missing_count >= kMaxReportedElements)
    return append_invalid(value, {});  // Its reason would be discarded.
  append_invalid(value, fmt::format("is the text {}, not a number", quote(text)));
  value.invalid_elements.back().is_text = true;
}

void accept_missing_elements(DataValue& value) {
  if (!value.is_imputed) return;
  std::erase_if(value.invalid_elements, std::mem_fn(&DataValue::InvalidElement::is_missing));
  value.invalid_count -= std::exchange(value.missing_count, 0);
}

std::size_t count_imputed_elements(const DataValue& value) {
  return value.is_imputed ? std::ranges::count_if(value.reals, [](double x) { return std::isnan(x); }) : 0;
}

bool is_missing_marker(std::string_view text) {
  constexpr std::array<std::string_view, 6> kMarkers{"", "NA", "N/A", "#N/A", "null", "."};
  return std::ranges::any_of(kMarkers,
                             [&](std::string_view marker) { return equal_ignoring_case(text, marker); });
}

void reserve_by_extrapolation(DataValue& value, std::size_t bytes_read, std::size_t bytes_left) {
  constexpr double kMargin = 1.1;
  const double growth = 1 + static_cast<double>(bytes_left) / static_cast<double>(bytes_read);
  value.reals.reserve(static_cast<std::size_t>(kMargin * growth * static_cast<double>(value.reals.size())));
}

std::string element_name(const std::string& name, std::span<const std::int64_t> shape, std::size_t position) {
  std::vector<std::size_t> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    indices[axis] = position % shape[axis] + 1;
  }
  return shape.empty() ? name : fmt::format("{}[{}]", name, fmt::join(indices, ", "));
}

std::string format_element(const DataValue& value, std::size_t position) {
  const double x = value.reals[position];
  const bool is_long = !value.integers.empty() && std::abs(x) >= 0x1p53 && std::abs(x) < 0x1p63;
  return is_long ? fmt::to_string(value.integers[position]) : fmt::to_string(x);
}

std::optional<std::string> describe_first_error(const std::string& name, const DataValue& value) {
  if (!value.error_message.empty()) return value.error_message;
  if (value.invalid_elements.empty()) return std::nullopt;
  return fmt::format("{} {}", element_name(name, value.shape, value.invalid_elements[0].position),
                     value.invalid_elements[0].reason);
}

std::string describe_source(const DataValue& value) {
  constexpr std::size_t kMaxColumnCount = 30;
  if (value.columns.empty()) return value.origin.empty() ? "the data" : value.origin;
  std::vector<std::string> names;
  names.reserve(value.columns.size());
  for (const DataValue::Column& column : value.columns) names.push_back(column.name);
  return fmt::format("column{} {} of {}", names.size() == 1 ? "" : "s",
                     format_truncated_list(names, kMaxColumnCount), value.origin);
}

}  // namespace ppc::data
