// Special functions of doubles that the other primitives build on. None throws, and all are thread-safe.
#pragma once

namespace ppc::special {

/// Returns whether `x` is a pole of the gamma function: 0, -1, -2, ...
[[nodiscard]] bool is_pole(double x);
[[nodiscard]] double log_gamma(double x);
[[nodiscard]] double digamma(double x);
[[nodiscard]] double polygamma(double n, double x);
[[nodiscard]] double owens_t(double h, double a);

}  // namespace ppc::special
