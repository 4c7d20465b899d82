#pragma once
#include <span>

#include "ppc/density.h"

namespace ppc {

/// Writes the Hessian times `direction` to `product`, by a fourth-order finite difference of gradients. The
/// result is NaN if a nearby point is rejected.
void hessian_product_by_differences(Density& density, std::span<const double> point,
                                    std::span<const double> direction, std::span<double> product);

}  // namespace ppc
