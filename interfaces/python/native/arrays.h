#pragma once
#include <nanobind/nanobind.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ppc/data.h"

/// NumPy arrays, through NumPy's C API, which creates one several times as fast as any alternative.
namespace ppc::python {

namespace nb = nanobind;
using Shape = std::span<const std::int64_t>;

void import_numpy();

/// Doubles in row-major order, and the array that owns them.
struct Reals {
  nb::object array;
  std::span<double> values;
};

[[nodiscard]] Reals new_reals(Shape shape);
[[nodiscard]] Reals new_reals(std::size_t size);
[[nodiscard]] nb::object copy_to_array(std::span<const double> values, Shape shape);
[[nodiscard]] nb::object copy_to_array(std::span<const double> values);
/// Returns a read-only array over memory that `owner` keeps alive.
[[nodiscard]] nb::object view_as_array(const double* values, Shape shape, nb::handle owner);

/// Converts a one-dimensional array-like, copying only if necessary. `name` identifies it in error messages.
[[nodiscard]] Reals as_vector(nb::handle numbers, const char* name);

/// Converts an array of floats or of signed ints, with any memory layout.
[[nodiscard]] DataValue to_value(nb::handle numbers);
/// Returns an array of ints if `value` has them, and otherwise of floats.
[[nodiscard]] nb::object from_value(const DataValue& value);

/// Replaces bytes that are not UTF-8, which messages and sources may contain.
[[nodiscard]] nb::str to_str(std::string_view text);

}  // namespace ppc::python
