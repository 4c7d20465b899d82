#include "runtime/storage/sampler_columns.h"

#include <algorithm>

namespace ppc {

std::array<double, kSamplerColumns.size()> get_sampler_values(const Transition& t) {
  return {t.log_density,
          t.acceptance,
          t.step_size,
          static_cast<double>(t.depth),
          static_cast<double>(t.gradients),
          t.divergent ? 1.0 : 0.0,
          t.energy};
}

Transition make_transition(std::span<const double> values) {
  std::array<double, kSamplerColumns.size()> v{};
  std::copy_n(values.begin(), std::min(values.size(), v.size()), v.begin());
  const auto to_count = [](double x) { return x >= 0 && x < 2e9 ? static_cast<int>(x) : 0; };
  return {.log_density = v[0],
          .acceptance = v[1],
          .step_size = v[2],
          .depth = to_count(v[3]),
          .gradients = to_count(v[4]),
          .divergent = v[5] != 0,
          .energy = v[6]};
}

}  // namespace ppc
