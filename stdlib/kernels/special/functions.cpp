// The primitives that are one call of Boost.Math or of the C library's extensions.
#include "stdlib/kernels/special/functions.h"

#include <algorithm>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/lambert_w.hpp>
#include <boost/math/special_functions/owens_t.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

#include "stdlib/kernels/families.h"

namespace ppc::special {
namespace {

namespace math = boost::math;
namespace policies = boost::math::policies;

/// Errors return NaN or an infinity, and doubles are not promoted to long double.
constexpr policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>, policies::evaluation_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>
    kNoThrowPolicy;

/// Orders and exponents are passed as doubles. The library validates orders, and any exponent beyond the
/// clamp gives the same result.
int clamp_to_int(double n) {
  constexpr double kLimit = 1e9;
  return std::isnan(n) ? 0 : static_cast<int>(std::clamp(n, -kLimit, kLimit));
}

double trigamma(double x) {
  if (is_pole(x)) return HUGE_VAL;
  return std::isfinite(x) ? math::trigamma(x, kNoThrowPolicy) : 1 / x;
}

double erfc_inv(double x) { return std::isnan(x) ? x : math::erfc_inv(x, kNoThrowPolicy); }

double bessel_j(double order, double x) { return ::jn(clamp_to_int(order), x); }

double bessel_y(double order, double x) { return ::yn(clamp_to_int(order), x); }

double bessel_k(double order, double x) {
  if (!std::isfinite(x)) return std::exp(-x);
  const double k = math::cyl_bessel_k(clamp_to_int(order), x, kNoThrowPolicy);
  return std::isnan(k) && x > 0 ? HUGE_VAL : k;  // Boost's recurrence turns an overflow into NaN.
}

double lambert_w0(double x) { return std::isfinite(x) ? math::lambert_w0(x, kNoThrowPolicy) : x; }

/// Boost supports only normal numbers. For a subnormal `x` the iteration w = log(-x) - log(-w) converges
/// quickly.
double lambert_wm1(double x) {
  if (std::isnormal(x)) return math::lambert_wm1(x, kNoThrowPolicy);
  if (x == 0) return -HUGE_VAL;
  constexpr int kIterationCount = 6;
  double w = -1;
  for (int iteration = 0; iteration <= kIterationCount; ++iteration) w = std::log(-x) - std::log(-w);
  return w;
}

double ldexp(double x, double exponent) { return std::ldexp(x, clamp_to_int(exponent)); }

}  // namespace

bool is_pole(double x) { return x <= 0 && x == std::floor(x); }

double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

double digamma(double x) { return std::isfinite(x) ? math::digamma(x, kNoThrowPolicy) : std::log(x); }

double polygamma(double n, double x) {
  if (n == 1) return trigamma(x);
  if (!(x < HUGE_VAL)) return 1 / x;
  return is_pole(x) ? NAN : math::polygamma(clamp_to_int(n), x, kNoThrowPolicy);
}

double owens_t(double h, double a) {
  if (std::isnan(h) || std::isnan(a)) return h + a;
  return std::isinf(h) ? 0 : math::owens_t(h, a, kNoThrowPolicy);
}

}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_special_primitives() {
  static const std::array kTable{
      make_primitive("lgamma", special::log_gamma),      make_primitive("digamma", special::digamma),
      make_primitive("polygamma", special::polygamma),   make_primitive("erfc_inv", special::erfc_inv),
      make_primitive("owens_t", special::owens_t),       make_primitive("bessel_j", special::bessel_j),
      make_primitive("bessel_y", special::bessel_y),     make_primitive("bessel_k", special::bessel_k),
      make_primitive("lambert_w0", special::lambert_w0), make_primitive("lambert_wm1", special::lambert_wm1),
      make_primitive("ldexp", special::ldexp),
  };
  return kTable;
}
