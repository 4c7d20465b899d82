// Validates data values against their declarations, and copies them into a model's storage.
#pragma once
#include <span>

#include "compiler/lower/host.h"
#include "compiler/lower/storage.h"
#include "ppc/data.h"

namespace ppc::model {

using Shape = std::span<const std::int64_t>;
using Diagnostics = std::vector<Diagnostic>;

/// Returns an error that is located at the origin of `value`.
[[nodiscard]] Diagnostic make_value_error(const DataValue& value, std::string message);
/// Returns "a single number", or "of size 2 x 3".
[[nodiscard]] std::string describe_shape(Shape shape);

/// Throws `Error` unless a value that a host has built has as many elements as its shape implies.
void require_consistent(std::string_view name, const DataValue& value);

/// Returns the errors that are independent of the declared sizes: an invalid value, invalid elements, and
/// non-integers in an int.
[[nodiscard]] Diagnostics find_element_errors(const lower::Field& field, const DataValue& value);

/// Returns whether `value` can fill a field of the declared `shape`. A scalar and a container of one element
/// are interchangeable, and any empty value fills any empty container.
[[nodiscard]] bool matches_shape(Shape shape, const DataValue& value);
/// Returns the error for a `value` that does not match `shape`.
[[nodiscard]] Diagnostic make_shape_error(const lower::Field& field, Shape shape, const DataValue& value);

/// Returns an error for each element that violates `bound`, the value of `expression`: a scalar, or a
/// container of the shape of `value`. NaN is a violation if `reports_nan`.
[[nodiscard]] Diagnostics find_bound_errors(const lower::Field& field, const DataValue& value,
                                            const lower::Bound& bound, const ast::Expr& expression,
                                            bool reports_nan);

/// Copies a value that matches `shape`, and passes `find_element_errors`, into the standard layout.
void copy_elements(const lower::Field& field, Shape shape, const DataValue& value, const abi::Span& elements);

/// The inverse of `copy_elements`.
[[nodiscard]] DataValue copy_to_data_value(const ast::Type& type, Shape shape, const abi::Span& elements);

/// Copies `value`, or throws `Error` if it is invalid.
void check_and_copy(const lower::Field& field, Shape shape, const DataValue& value,
                    const abi::Span& elements);

}  // namespace ppc::model
