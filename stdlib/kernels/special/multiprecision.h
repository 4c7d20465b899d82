// Evaluation at rising precision, of doubles or dual numbers, for sums whose terms cancel. It does not
// allocate.
#pragma once
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <optional>

#include "stdlib/kernels/special/series.h"

namespace ppc::special {

template <unsigned kBits>
using WideFloat = boost::multiprecision::number<
    boost::multiprecision::cpp_bin_float<kBits, boost::multiprecision::digit_base_2>,
    boost::multiprecision::et_off>;

template <typename T>
struct NumberTraits {
  using Scalar = T;
  template <typename NewScalar>
  using Rebound = NewScalar;
};

template <typename T>
struct NumberTraits<Dual<T>> {
  using Scalar = NumberTraits<T>::Scalar;
  template <typename NewScalar>
  using Rebound = Dual<typename NumberTraits<T>::template Rebound<NewScalar>>;
};

/// A number with the derivatives of `T` and components of type `Scalar`.
template <typename T, typename Scalar>
using WithScalar = NumberTraits<T>::template Rebound<Scalar>;

template <typename T>
inline constexpr int kPrecisionBits = std::numeric_limits<typename NumberTraits<T>::Scalar>::digits;

template <typename T>
inline const long double kEpsilon = std::ldexp(1.0L, -kPrecisionBits<T>);

/// The number of terms that take on the order of a second in the arithmetic of `T`.
template <typename T>
inline constexpr int kMaxTermCount = kPrecisionBits<T> <= 64 ? kMaxTerms : 64'000'000 / kPrecisionBits<T>;

template <typename Scalar, typename T>
Scalar convert_scalar(const T& x) {
  return static_cast<Scalar>(x);
}
template <typename Scalar, typename T>
WithScalar<Dual<T>, Scalar> convert_scalar(const Dual<T>& a) {
  return {convert_scalar<Scalar>(a.x), convert_scalar<Scalar>(a.dx)};
}

/// Returns the number without its derivatives, in a type whose range holds the terms of any sum.
template <typename T>
long double get_primal(const T& x) {
  return static_cast<long double>(x);
}
template <typename T>
long double get_primal(const Dual<T>& a) {
  return get_primal(a.x);
}

/// Returns the sum of the absolute values of a number and its derivatives.
template <typename T>
long double get_magnitude(const T& x) {
  return std::abs(get_primal(x));
}
template <typename T>
long double get_magnitude(const Dual<T>& a) {
  return get_magnitude(a.x) + get_magnitude(a.dx);
}

/// A result whose absolute rounding error is about `error_scale * kEpsilon<T>`.
template <typename T>
struct Estimate {
  T result;
  long double error_scale = 0;
};

/// Calls `evaluate(std::type_identity<Scalar>)`, which returns an `Estimate<WithScalar<T, Scalar>>`, with
/// wider scalars until the result has double precision. Returns NaN if the widest does not suffice.
template <typename T>
WithScalar<T, long double> evaluate_adaptively(const auto& evaluate) {
  using Result = WithScalar<T, long double>;
  const auto try_precision =
      [&]<typename Scalar>(std::type_identity<Scalar> scalar) -> std::optional<Result> {
    constexpr long double kTolerance = 1e-15L;
    const auto [result, error_scale] = evaluate(scalar);
    const long double magnitude =
        std::max<long double>(get_magnitude(result), std::numeric_limits<double>::min());
    // A NaN, which means that the terms overflowed or did not converge, is final.
    if (error_scale * kEpsilon<Scalar> > kTolerance * magnitude) return std::nullopt;
    return convert_scalar<long double>(result);
  };
  return try_precision(std::type_identity<long double>{})
      .or_else([&] { return try_precision(std::type_identity<WideFloat<384>>{}); })
      .or_else([&] { return try_precision(std::type_identity<WideFloat<3200>>{}); })
      .value_or(Result(kNaN));
}

}  // namespace ppc::special
