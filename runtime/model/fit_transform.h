#pragma once
#include "ppc/transform.h"
#include "runtime/model/bound_program.h"

namespace ppc::model {

/// Returns the estimated nanoseconds of the generated code of `gradient`, without its matrix products.
[[nodiscard]] double estimate_code_time(const BoundProgram& program, const Build& gradient,
                                        const std::atomic<bool>* cancel);

/// Implements `Density::fit_transform` for the density of `program` that `gradient` computes.
[[nodiscard]] std::unique_ptr<Transform> fit_transform(const BoundProgram& program, const Build& gradient,
                                                       std::span<const std::vector<double>> points,
                                                       const std::atomic<bool>* cancel);

}  // namespace ppc::model
