// Sums of hypergeometric series at one precision, with estimates of their rounding errors.
#pragma once
#include <algorithm>
#include <array>

#include "stdlib/kernels/special/multiprecision.h"

namespace ppc::special {

/// The series of pFq(a; b; z), where `a` and `b` are ranges of `T`.
template <typename T, typename Numerators, typename Denominators>
struct HypergeometricSeries {
  Numerators a;
  Denominators b;
  T z;

  /// Returns the sum of the first `term_count` terms, or of all up to a relative `tolerance`.
  [[nodiscard]] Estimate<T> sum(double term_count = kInfinity, long double tolerance = 1e-20L) const {
    PartialSum partial;
    while (partial.index + 1 < term_count) {
      if (!advance(partial)) return get_overflow_result(partial);
      const long double magnitude = get_magnitude(partial.term);
      if (magnitude == 0) break;
      if (magnitude <= tolerance * get_magnitude(partial.sum) && is_decreasing_from(partial.index)) break;
    }
    return {partial.sum, partial.max_magnitude};
  }

  /// Returns the sum for p = q + 1 and a `z` of 1 or near -1, where the terms fall only as a power of the
  /// index. Levin's u transform extrapolates the remainder.
  [[nodiscard]] Estimate<T> sum_by_extrapolation() const {
    constexpr int kOrder = 16;
    long double parameter_sum = 0;
    for (const T& x : a) parameter_sum += std::abs(get_primal(x));
    for (const T& x : b) parameter_sum += std::abs(get_primal(x));
    // From here on the terms are close to their asymptotic form.
    const long double first_index = 100 + parameter_sum * std::min(parameter_sum, 20.0L);
    PartialSum head;
    while (head.index < first_index) {
      if (!advance(head)) return get_overflow_result(head);
    }

    // The tail is summed relative to the last term of the head, which may be zero but have a derivative.
    T term = 1;
    T tail = 0;
    T numerator = 0;
    T denominator = 0;
    long double max_weight = 0;
    double binomial = 1;
    for (int j = 0; j <= kOrder; ++j) {
      T weight = binomial / term;
      for (int power = 0; power < kOrder - 2; ++power) weight = weight * (head.index + j);
      numerator = numerator + weight * tail;
      denominator = denominator + weight;
      max_weight = std::max(max_weight, get_magnitude(weight));
      term = term * compute_ratio(head.index + j);
      tail = tail + term;
      binomial = binomial * (j - kOrder) / (j + 1);
    }
    const T remainder = head.term * numerator / denominator;
    const long double amplification = max_weight / std::abs(get_primal(denominator));
    return {head.sum + remainder,
            head.max_magnitude + amplification * (get_magnitude(remainder) + get_magnitude(head.term))};
  }

 private:
  struct PartialSum {
    int index = 0;
    T term = 1;
    T sum = 1;
    long double max_magnitude = 1;
    bool has_negative_term = false;
  };

  /// Returns term `index + 1` divided by term `index`.
  [[nodiscard]] T compute_ratio(double index) const {
    T numerator = z;
    T denominator = index + 1;
    for (const T& x : a) numerator = numerator * (x + index);
    for (const T& x : b) denominator = denominator * (x + index);
    return numerator / denominator;
  }

  /// Adds the next term. Returns false on overflow or at the limit on the number of terms.
  bool advance(PartialSum& partial) const {
    partial.term = partial.term * compute_ratio(partial.index++);
    partial.sum = partial.sum + partial.term;
    const long double magnitude = get_magnitude(partial.term);
    partial.max_magnitude = std::max(magnitude, partial.max_magnitude);
    partial.has_negative_term |= get_primal(partial.term) < 0;
    return std::isfinite(magnitude) && partial.index < kMaxTermCount<T>;
  }

  static Estimate<T> get_overflow_result(const PartialSum& partial) {
    return {std::isinf(partial.max_magnitude) && !partial.has_negative_term ? kInfinity : kNaN};
  }

  /// Terms that have become negligible may grow again after a parameter plus the index has passed zero.
  [[nodiscard]] bool is_decreasing_from(long double index) const {
    long double bound = std::abs(get_primal(z)) / (index + 1);
    for (const T& x : a) bound *= std::max(std::abs(get_primal(x) + index), index + 1);
    for (const T& x : b) bound /= std::max(get_primal(x) + index, 0.0L);
    return bound <= 1;
  }
};

/// The value and the derivative of a solution of the differential equation of 2F1 at a point.
template <typename T>
struct GaussSolution {
  T height;
  T slope;
  long double max_term = 0;  ///< The largest magnitude in the Taylor series that led here.
  int term_count = 0;        ///< The number of terms in all steps so far.
};

/// Advances `start` from z = 1 - `distance` by `fraction * distance`, for a `fraction` of at most 1/2. Slopes
/// are multiplied by the distance from 1 at which the step starts.
template <typename T>
GaussSolution<T> advance_gauss_solution(const GaussSolution<T>& start, const std::array<T, 3>& parameters,
                                        const T& distance, const T& fraction) {
  const auto& [a, b, c] = parameters;
  const T z = 1 - distance;
  const T drift = c - (a + b + 1) * z;
  // `previous` and `current` are the Taylor coefficients n and n + 1, in powers of the fraction.
  T previous = start.height;
  T current = start.slope;
  T power = fraction;
  GaussSolution<T> end{previous + current * power, current, get_magnitude(previous) + get_magnitude(current),
                       start.term_count};
  for (double n = 0; ++end.term_count < kMaxTermCount<T>; ++n) {
    const T next = ((a + n) * (b + n) * distance * previous - ((1 - 2 * z) * n + drift) * (n + 1) * current) /
                   (z * ((n + 1) * (n + 2)));
    previous = std::exchange(current, next);
    end.slope = end.slope + (n + 2) * current * power;
    const long double magnitude =
        (n + 2) * (get_magnitude(previous * power) + get_magnitude(current * power));
    power = power * fraction;
    end.height = end.height + current * power;
    end.max_term = std::max(end.max_term, magnitude);
    if (!(magnitude > kEpsilon<T> * end.max_term)) return end;
  }
  return {kNaN, kNaN, 0, end.term_count};
}

/// Returns 2F1(a, b; c; 1 - `distance`) for a `distance` between 0 and 1/2. Taylor steps of the differential
/// equation halve the distance each time, and have no special case at an integer c - a - b.
template <typename T>
Estimate<T> continue_gauss_series(const T& a, const T& b, const T& c, const T& distance) {
  const auto sum_at_half = [&](double shift) {
    return HypergeometricSeries{std::array{a + shift, b + shift}, std::array{c + shift}, T(0.5)}.sum(
        kInfinity, kEpsilon<T>);
  };
  const Estimate<T> height = sum_at_half(0);
  const Estimate<T> slope = sum_at_half(1);
  const T slope_factor = 0.5 * a * b / c;
  GaussSolution<T> solution{height.result, slope_factor * slope.result};
  // A second solution, which receives the rounding error of each step, measures how errors grow.
  GaussSolution<long double> error{height.error_scale, get_magnitude(slope_factor) * slope.error_scale};
  const std::array parameters{a, b, c};
  const std::array error_parameters{get_primal(a), get_primal(b), get_primal(c)};
  for (double start = 0.5;; start /= 2) {
    const bool is_last = !(get_primal(distance) < start / 2);
    const T fraction = is_last ? 1 - distance / start : T(0.5);
    solution = advance_gauss_solution<T>(solution, parameters, start, fraction);
    error = advance_gauss_solution<long double>(error, error_parameters, start, get_primal(fraction));
    error.height += std::copysign(solution.max_term, error.height);
    error.slope += std::copysign(solution.max_term, error.slope);
    if (is_last) return {solution.height, std::abs(error.height)};
    solution.slope = 0.5 * solution.slope;
    error.slope /= 2;
  }
}

}  // namespace ppc::special
