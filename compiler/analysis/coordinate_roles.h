#pragma once
#include <vector>

#include "compiler/ir/ir.h"

namespace ppc::analysis {

/// How a coordinate of the point enters the Gaussian approximation of a density.
enum class CoordinateRole : std::uint8_t {
  Latent,  ///< The approximation is a distribution of these.
  /// A latent that is the logit of its variable in the approximation, as for a parameter with two bounds.
  LogitLatent,
  Scale,  ///< It multiplies latents, as a standard deviation or an autoregressive coefficient does.
  Shape,  ///< It multiplies only nonlinear functions of latents, and is treated as a constant.
};

[[nodiscard]] inline bool is_matrix_product(const ir::Inst* inst) {
  return inst->kernel != nullptr && inst->kernel->algebra == abi::Kernel::Algebra::MultiplyAdd;
}

/// Classifies the coordinates by the products in `density`. Of two factors, the multiplier is the one that
/// depends on far fewer coordinates or, if the counts are similar, the one that is not a polynomial. The
/// analysis is static and flow-insensitive, and never gives `LogitLatent`.
[[nodiscard]] std::vector<CoordinateRole> classify_coordinates(const ir::Function& density);

}  // namespace ppc::analysis
