// Vector operations for a few elements at any alignment, which a caller compiles for its instruction set.
#pragma once
#include <cstring>
#include <span>

#include "support/lanes.h"

namespace ppc::transform {

using Quad = LanesOf<4, 4>;

/// `target` += `factor` × `source`. They must not overlap.
[[gnu::always_inline]] inline void add_scaled(double* target, double factor, const double* source,
                                              int count) {
  int k = 0;
  for (; k + 4 <= count; k += 4) {
    const Quad sum = Quad::load(target + k) + factor * Quad::load(source + k);
    std::memcpy(target + k, &sum, sizeof sum);
  }
  for (; k < count; ++k) target[k] += factor * source[k];
}

[[gnu::always_inline]] inline double compute_dot(const double* a, const double* b, int count) {
  Quad sums{};
  double rest = 0;
  int k = 0;
  for (; k + 4 <= count; k += 4) sums += Quad::load(a + k) * Quad::load(b + k);
  for (; k < count; ++k) rest += a[k] * b[k];
  return k < 4 ? rest : rest + ((sums[0] + sums[2]) + (sums[1] + sums[3]));
}

inline void add_scaled(std::span<double> target, double factor, std::span<const double> source) {
  add_scaled(target.data(), factor, source.data(), static_cast<int>(target.size()));
}

inline double compute_dot(std::span<const double> a, std::span<const double> b) {
  return compute_dot(a.data(), b.data(), static_cast<int>(a.size()));
}

}  // namespace ppc::transform
