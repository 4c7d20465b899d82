#pragma once
#include <cstddef>
#include <span>

namespace ppc::storage {

/// The number of bytes that a buffer needs for each field.
inline constexpr std::size_t kMaxFieldWidth = 25;  // "-1.2345678901234567e-308,"

/// Writes the shortest text that parses to `x`, followed by a comma, and returns the end. The text is that of
/// fmt's `{}`, except that NaN has no sign.
char* format_shortest_field(char* out, double x);

/// Does the same for each of `values`. For the usual magnitudes of draws it is several times as fast.
char* format_shortest_fields(char* out, std::span<const double> values);

}  // namespace ppc::storage
