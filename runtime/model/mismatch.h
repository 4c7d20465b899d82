// What to report when optimised code has no finite log density at a point that unoptimised code accepts.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "ppc/evaluator.h"

namespace ppc::model {

/// Returns the log density at a point, or minus infinity if it is rejected. Must run on the calling thread.
using LogDensityFunction = std::function<double(std::span<const double> point)>;

struct MismatchCause {
  RejectionDetails::Kind kind;
  Diagnostic diagnostic;
};

/// Decides whether floating-point effects that optimisation may change explain the mismatch at `point`, or
/// whether it is a compiler bug.
[[nodiscard]] MismatchCause classify_mismatch(std::span<const double> point,
                                              const LogDensityFunction& unoptimized,
                                              const LogDensityFunction& optimized);

/// Returns the diagnostic for the compiler bug `problem`, with the workaround as its hint.
[[nodiscard]] Diagnostic make_internal_error(std::string_view problem);

}  // namespace ppc::model
