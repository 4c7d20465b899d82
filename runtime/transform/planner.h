#pragma once
#include <string>

#include "compiler/analysis/latent_gaussian.h"
#include "runtime/transform/latent_transform.h"

namespace ppc::transform {

/// A declared parameter. Its coordinates follow those of the previous one.
struct ParameterBlock {
  std::string name;
  std::size_t coordinate_count = 0;
  bool is_logarithm = false;  ///< It has only a lower bound.
  bool is_logit = false;      ///< Its coordinates have the role `LogitLatent`.
};

/// Returns the plan that whitens `gaussian`, which was fitted at `points`, or null if there is none.
/// `gradient_ns` is the estimated time of the density's gradient. If the factorization would be much slower
/// than that, the couplings between some of the `parameters` are dropped.
[[nodiscard]] std::shared_ptr<const TransformPlan> plan_transform(analysis::LatentGaussian gaussian,
                                                                  std::span<const std::vector<double>> points,
                                                                  std::span<const ParameterBlock> parameters,
                                                                  double gradient_ns);

}  // namespace ppc::transform
