// Builds a `DataValue` element by element, and describes its parts.
#pragma once
#include <span>

#include "ppc/data.h"
#include "runtime/data/number.h"

namespace ppc::data {

/// The maximum number of elements per variable and kind of error that are reported individually. The rest are
/// counted.
inline constexpr std::size_t kMaxReportedElements = 10;

/// Appends `number` to `integers`, which mirrors `reals` once an element is too large for a double.
void append_exact(DataValue& value, const Number& number);

inline void append(DataValue& value, const Number& number) {
  if (number.integer || !value.integers.empty()) append_exact(value, number);
  value.reals.push_back(number.real);
}

/// Marks the element at `element.position` as not a number.
void mark_invalid(DataValue& value, DataValue::InvalidElement element);
void append_invalid(DataValue& value, std::string reason);
/// Appends an element that is missing, and is written as `marker`.
void append_missing(DataValue& value, std::string_view marker);
/// Appends an invalid element for `text`, which is not a number.
void append_non_number(DataValue& value, std::string_view text);
/// If `value` is imputed, makes its missing elements valid NaNs.
void accept_missing_elements(DataValue& value);
/// Returns the number of elements that become parameters.
[[nodiscard]] std::size_t count_imputed_elements(const DataValue& value);
/// Returns whether `text` is empty, or a common missing-value marker.
[[nodiscard]] bool is_missing_marker(std::string_view text);

/// Reserves capacity for `value`, extrapolated from the `bytes_read` so far and the `bytes_left`. Doubling
/// would copy a large variable many times.
void reserve_by_extrapolation(DataValue& value, std::size_t bytes_read, std::size_t bytes_left);

/// Returns a name such as `y[2, 1]` for the element at the row-major `position`.
[[nodiscard]] std::string element_name(const std::string& name, std::span<const std::int64_t> shape,
                                       std::size_t position);
/// Formats the element at `position` without loss of precision.
[[nodiscard]] std::string format_element(const DataValue& value, std::size_t position);
/// Returns the error message of `value` or a description of its first invalid element, if it has either.
[[nodiscard]] std::optional<std::string> describe_first_error(const std::string& name,
                                                              const DataValue& value);
/// Returns "data.json", or "column y of data.csv".
[[nodiscard]] std::string describe_source(const DataValue& value);
/// Returns whether `value` is a table column that cannot be a scalar.
[[nodiscard]] inline bool is_nonscalar_column(const DataValue& value) {
  return value.table && value.reals.size() != 1;
}

}  // namespace ppc::data
