// Applies the levels of a fit to new data.
#pragma once
#include <optional>
#include <span>
#include <string>

#include "ppc/data.h"
#include "runtime/data/required_variable.h"

namespace ppc::data {

/// Returns the coded column of `stored` that corresponds to `columns[index]` of `variable`, or null.
/// A variable that `stored` lists is matched by position. Any other is matched by the name of its column, or
/// else by its upper bound.
[[nodiscard]] const DataValue::Column* find_stored_column(const DataEncoding& stored,
                                                          const RequiredVariable& variable,
                                                          std::span<const DataValue::Column> columns,
                                                          std::size_t index);

/// Converts each column of `value` that has a counterpart in `stored` to the stored codes. An unseen level
/// becomes an invalid element, and a conflict with listed levels becomes the error message of `value`.
void recode(const DataEncoding& stored, const RequiredVariable& variable, DataValue& value);

/// Throws `Error` if a column of `current` is coded, but its levels are neither listed nor in `stored`.
void require_stored_levels(const DataEncoding& stored, const DataEncoding& current);

/// Describes a variable whose levels differ between `a` and `b`, if there is one.
[[nodiscard]] std::optional<std::string> find_level_mismatch(const DataEncoding& a, const DataEncoding& b);

}  // namespace ppc::data
