#include "runtime/diagnostics/sums.h"

#include <numeric>

#include "support/x86.h"

namespace ppc::diagnostics {

double compute_mean(std::span<const double> values) {
  return x86::with_host_lanes([&]<class Lanes> {
    Lanes sums = {};
    std::size_t i = 0;
    for (; i + kLaneCount <= values.size(); i += kLaneCount) sums += Lanes::load(&values[i]);
    return std::accumulate(values.begin() + i, values.end(), sum_lanes(sums)) /
           static_cast<double>(values.size());
  });
}

PowerSums compute_power_sums(std::span<const double> values, double center) {
  return x86::with_host_lanes([&]<class Lanes> {
    Lanes squares = {};
    Lanes fourth_powers = {};
    std::size_t i = 0;
    for (; i + kLaneCount <= values.size(); i += kLaneCount) {
      const Lanes deviation = Lanes::load(&values[i]) - center;
      const Lanes square = deviation * deviation;
      squares += square;
      fourth_powers += square * square;
    }
    PowerSums sums{sum_lanes(squares), sum_lanes(fourth_powers)};
    for (const double x : values.subspan(i)) {
      const double square = (x - center) * (x - center);
      sums = {sums.squares + square, sums.fourth_powers + square * square};
    }
    return sums;
  });
}

void compute_deviations(std::span<const double> values, double center, std::span<double> deviations) {
  x86::with_host_lanes([=]<class Lanes> {
    std::size_t i = 0;
    for (; i + kLaneCount <= values.size(); i += kLaneCount)
      (Lanes::load(&values[i]) - center).store(&deviations[i]);
    for (; i < values.size(); ++i) deviations[i] = values[i] - center;
  });
}

}  // namespace ppc::diagnostics
