// Finds the counts whose declared upper bounds cut off part of their posterior.
#pragma once
#include "ppc/mcmc.h"
#include "runtime/model/bound_program.h"

namespace ppc::model {

struct StateSampler {
  /// Draws the states at the point with this index. Returns an empty span if the point is rejected.
  std::function<std::span<std::int64_t>(std::size_t)> draw;
  /// Returns whether the joint density is positive at that point and the states of the last draw.
  std::function<bool(std::size_t)> is_possible;
};

/// Implements `Evaluator::find_low_bounds` for `point_count` points.
[[nodiscard]] std::vector<LowBound> find_low_bounds(const BoundProgram& program, std::size_t point_count,
                                                    const StateSampler& sampler,
                                                    const std::atomic<bool>* cancel);

}  // namespace ppc::model
