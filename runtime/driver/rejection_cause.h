#pragma once
#include <span>
#include <string>
#include <vector>

#include "ppc/model.h"
#include "ppc/sample.h"

namespace ppc {

/// Returns `SampleReport::rejection_cause` for the rejected points that `chains` kept. `draw` is an
/// unconstrained draw, or empty if there is none.
///
/// It locates the boundary between `draw` and a rejected point, and reports the statement if, at that
/// boundary:
/// - one parameter has a round value, which is a bound that its declaration lacks;
/// - a checked value crosses its bound with a nonzero slope, which overflow and rounding do not cause; or
/// - the posterior density is not negligible.
[[nodiscard]] std::string find_rejection_cause(const Model& model, std::span<const ChainReport> chains,
                                               const std::vector<double>& draw,
                                               const std::atomic<bool>* cancel);

}  // namespace ppc
