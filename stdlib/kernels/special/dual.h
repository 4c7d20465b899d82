// Dual numbers, which give the exact first and second derivatives of a primitive that is written as a
// template.
#pragma once
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "stdlib/kernels/families.h"
#include "stdlib/kernels/special/functions.h"

namespace ppc::special {

using std::exp, std::expm1, std::log, std::log1p, std::sqrt, std::sin, std::cos, std::erfc;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

template <typename T>
struct Dual {
  T x;
  T dx;

  Dual(double constant = 0) : x(constant), dx(0) {}
  Dual(T x, T dx) : x(std::move(x)), dx(std::move(dx)) {}

  friend Dual operator-(const Dual& a) { return {-a.x, -a.dx}; }
  friend Dual operator+(const Dual& a, const Dual& b) { return {a.x + b.x, a.dx + b.dx}; }
  friend Dual operator-(const Dual& a, const Dual& b) { return {a.x - b.x, a.dx - b.dx}; }
  friend Dual operator*(const Dual& a, const Dual& b) { return {a.x * b.x, a.dx * b.x + a.x * b.dx}; }
  friend Dual operator/(const Dual& a, const Dual& b) {
    const T quotient = a.x / b.x;
    return {quotient, (a.dx - quotient * b.dx) / b.x};
  }
  friend Dual exp(const Dual& a) {
    const T power = exp(a.x);
    return {power, a.dx * power};
  }
  friend Dual expm1(const Dual& a) { return {expm1(a.x), a.dx * exp(a.x)}; }
  friend Dual log(const Dual& a) { return {log(a.x), a.dx / a.x}; }
  friend Dual log1p(const Dual& a) { return {log1p(a.x), a.dx / (1 + a.x)}; }
  friend Dual sqrt(const Dual& a) { return {sqrt(a.x), 0.5 * a.dx / sqrt(a.x)}; }
  friend Dual sin(const Dual& a) { return {sin(a.x), a.dx * cos(a.x)}; }
  friend Dual cos(const Dual& a) { return {cos(a.x), -a.dx * sin(a.x)}; }
  friend Dual erfc(const Dual& a) {
    return {erfc(a.x), -2 * std::numbers::inv_sqrtpi * a.dx * exp(-a.x * a.x)};
  }
  friend Dual log_gamma(const Dual& a) { return {log_gamma(a.x), a.dx * digamma(a.x)}; }
  friend Dual digamma(const Dual& a) { return {digamma(a.x), a.dx * polygamma(1, a.x)}; }
  friend Dual polygamma(double n, const Dual& a) { return {polygamma(n, a.x), a.dx * polygamma(n + 1, a.x)}; }
};

/// Returns the number without its derivatives.
inline double value(double x) { return x; }
template <typename T>
double value(const Dual<T>& a) {
  return value(a.x);
}

/// Returns the sum of the absolute values of a number and its derivatives.
inline double norm(double x) { return std::abs(x); }
template <typename T>
double norm(const Dual<T>& a) {
  return norm(a.x) + norm(a.dx);
}

/// Wraps `Function` as a primitive with a last argument `path`, whose decimal digits are the 1-based
/// positions of the arguments to differentiate with respect to. It returns NaN for a NaN argument, or for
/// more than two digits.
template <typename Function, typename Positions>
struct Differentiable;

template <typename Function, std::size_t... K>
struct Differentiable<Function, std::index_sequence<K...>> {
  template <std::size_t>
  using Argument = double;
  using First = Dual<double>;
  using Second = Dual<First>;

  static double call(Argument<K>... x, double path) {
    constexpr std::size_t kBase = 10;
    const std::size_t inner = static_cast<std::size_t>(path) % kBase;
    const std::size_t outer = static_cast<std::size_t>(path) / kBase;
    if ((std::isnan(x) || ...) || outer >= kBase) return kNaN;
    if (inner == 0) return Function{}(x...);
    if (outer == 0) return Function{}(First(x, K + 1 == inner)...).dx;
    return Function{}(Second(First(x, K + 1 == inner), First(K + 1 == outer))...).dx.dx;
  }
};

/// Returns the table entry for a generic lambda of `Arity` numbers.
template <std::size_t Arity, typename Function>
[[nodiscard]] abi::Primitive make_differentiable(std::string_view name, Function /*function*/) {
  return abi::make_primitive(name, Differentiable<Function, std::make_index_sequence<Arity>>::call);
}

}  // namespace ppc::special
