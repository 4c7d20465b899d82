#include "runtime/differences.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace ppc {

void hessian_product_by_differences(Density& density, std::span<const double> point,
                                    std::span<const double> direction, std::span<double> product) {
  // The maximum change in any coordinate, relative to its magnitude if that is above 1.
  constexpr double kStep = 2e-5;
  double max_relative_change = 0;
  for (std::size_t k = 0; k < point.size(); ++k)
    max_relative_change =
        std::max(max_relative_change, std::abs(direction[k]) / std::max(1.0, std::abs(point[k])));
  std::ranges::fill(product, 0.0);
  if (max_relative_change == 0) return;

  const double step = kStep / max_relative_change;
  std::vector<double> shifted_point(point.size());
  std::vector<double> gradient(point.size());
  for (const auto& [steps, weight] : {std::pair(1, 8), {-1, -8}, {2, -1}, {-2, 1}}) {
    for (std::size_t k = 0; k < point.size(); ++k) shifted_point[k] = point[k] + steps * step * direction[k];
    const double factor =
        std::isfinite(density.log_density_gradient(shifted_point, gradient)) ? weight / (12 * step) : NAN;
    for (std::size_t k = 0; k < point.size(); ++k) product[k] += factor * gradient[k];
  }
}

}  // namespace ppc
