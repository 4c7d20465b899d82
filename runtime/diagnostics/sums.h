// Vectorized reductions over draws. The order of their additions does not depend on the vector width.
#pragma once
#include <span>

namespace ppc::diagnostics {

[[nodiscard]] double compute_mean(std::span<const double> values);

struct PowerSums {
  double squares = 0;
  double fourth_powers = 0;
};

/// Returns the sums of powers of the deviations of `values` from `center`.
[[nodiscard]] PowerSums compute_power_sums(std::span<const double> values, double center);

/// Sets `deviations`, which has the size of `values`, to `values` minus `center`.
void compute_deviations(std::span<const double> values, double center, std::span<double> deviations);

}  // namespace ppc::diagnostics
