// The density and the tail masses of the first passage time of a drift-diffusion process.
#include <array>

#include "stdlib/kernels/special/quadrature.h"

namespace ppc::special {
namespace {

using std::numbers::pi;

/// Returns the log first-passage density at time `u` of a driftless diffusion that starts at distance `d`
/// from one end of a unit interval. It uses the method of images at short times, and the Fourier series at
/// long ones.
template <typename T>
T log_unit_passage(T u, T d) {
  constexpr double kShortTime = 0.4;  // On either side of this the omitted terms are below 1e-19.
  constexpr int kImages = 3;
  constexpr int kModes = 4;
  T sum = 0;
  if (value(u) < kShortTime) {
    for (int k = -kImages; k <= kImages; ++k) sum = sum + (d + 2 * k) * exp(-2 * k * (d + k) / u);
    return log(sum) - 0.5 * (d * d / u + log(2 * pi)) - 1.5 * log(u);
  }
  for (int k = 1; k <= kModes; ++k) sum = sum + k * sin(k * pi * d) * exp(0.5 * (1 - k * k) * pi * pi * u);
  return log(pi * sum) - 0.5 * pi * pi * u;
}

template <typename T>
struct Diffusion {
  T a, w, v, sv, sw;

  [[nodiscard]] T log_density_from(T t, T start) const {
    const T distance = a * (1 - start);
    const T spread = 1 + sv * sv * t;
    const T drift = (sv * sv * distance * distance + 2 * v * distance - v * v * t) / spread;
    return 0.5 * (drift - log(spread)) - 2 * log(a) + log_unit_passage(t / (a * a), 1 - start);
  }

  /// Returns the log density of the decision time, averaged over the starting points.
  [[nodiscard]] T log_density(T t) const {
    if (!(value(t) > 0) || std::isinf(value(t))) return -kInfinity;
    if (norm(sw) == 0) return log_density_from(t, w);
    return log_mean<T>([&](double x) { return log_density_from(t, w + (x - 0.5) * sw); });
  }

  [[nodiscard]] T log_mass_after(T t) const {
    const double scale = value(a * a) / 4;  // About the slowest time constant, which is that without drift.
    return log_mean<T>([&](double x) { return log_density(t + scale * x / (1 - x)) - 2 * log1p(-x); }) +
           log(scale);
  }
};

enum class WienerForm { Density, Below, Above };

template <typename T>
T log_wiener(T form, T t, T a, T w, T v, T sv, T sw, T st0) {
  const Diffusion<T> diffusion{a, w, v, sv, sw};
  const auto density = [&](T time) { return diffusion.log_density(time); };
  // A decision within `window` before t may be observed on either side of t, depending on its delay.
  const T window = value(st0) < value(t) ? st0 : t;
  const bool has_window = value(st0) > 0;
  if (!has_window) t = t - 0.5 * st0;  // The derivative at st0 = 0.
  const auto over_window = [&](const auto& weight) -> T {
    if (!has_window) return -kInfinity;
    return log_integral([&](T delay) { return density(t - delay) + log(weight(delay) / st0); }, T(0), window);
  };
  switch (static_cast<WienerForm>(value(form))) {
    case WienerForm::Density: return has_window ? over_window([](T) { return T(1); }) : density(t);
    case WienerForm::Below:
      return log_sum_exp(log_integral(density, T(0), has_window ? t - window : t),
                         over_window([](T delay) { return delay; }));
    case WienerForm::Above:
      return log_sum_exp(diffusion.log_mass_after(t), over_window([&](T delay) { return st0 - delay; }));
  }
  return kNaN;
}

}  // namespace
}  // namespace ppc::special

std::span<const ppc::abi::Primitive> ppc::abi::get_wiener_primitives() {
  using namespace special;
  static const std::array kTable{
      make_differentiable<8>("log_wiener", [](auto... x) { return log_wiener(x...); }),
  };
  return kTable;
}
