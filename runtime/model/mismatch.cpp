#include "runtime/model/mismatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <vector>

#include "ppc/random.h"

namespace ppc::model {
namespace {

/// Returns whether `log_density` is finite at random neighbours of `point`, from rounding distance outwards.
/// It is not where a check passes or fails by rounding alone, as for a nearly singular matrix.
bool is_finite_nearby(std::span<const double> point, const LogDensityFunction& log_density) {
  Rng rng(0, 0);
  std::vector<double> offset(point.size());
  std::vector<double> neighbor(point.size());
  for (const double radius : {1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 2e-2, 4e-2}) {
    std::ranges::transform(point, offset.begin(), [&](double x) {
      return radius * std::max(1.0, std::abs(x)) *
             std::ldexp(static_cast<double>(static_cast<std::int64_t>(rng())), -63);
    });
    for (const double sign : {-1.0, 1.0}) {
      std::ranges::transform(point, offset, neighbor.begin(),
                             [&](double x, double d) { return x + sign * d; });
      if (!std::isfinite(log_density(neighbor))) return false;
    }
  }
  return true;
}

}  // namespace

MismatchCause classify_mismatch(std::span<const double> point, const LogDensityFunction& unoptimized,
                                const LogDensityFunction& optimized) {
  // A reordered sum may overflow where the original order does not. A value that underflows may be zero in
  // one build and subnormal in the other, but an underflow in optimised code alone is a bug.
  std::feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
  const double expected = unoptimized(point);
  const bool underflows = std::fetestexcept(FE_UNDERFLOW) != 0;
  optimized(point);
  const bool overflows = std::fetestexcept(FE_OVERFLOW) != 0;

  const std::string problem = fmt::format(
      "optimised code rejects a point at which unoptimised code gives the finite log density {}", expected);
  if (!underflows && !overflows && is_finite_nearby(point, unoptimized))
    return {RejectionDetails::Kind::InternalError, make_internal_error(problem)};
  const std::string_view cause = overflows ? "an overflow" : underflows ? "an underflow" : "rounding";
  return {RejectionDetails::Kind::FloatingPoint,
          {.code = DiagnosticCode::Evaluation,
           .message = fmt::format("{}. The result there depends on {}", problem, cause),
           .hint = {OptionReference{Option::DisableOptimization}, " evaluates in source order"}}};
}

Diagnostic make_internal_error(std::string_view problem) {
  return {
      .code = DiagnosticCode::Internal,
      .message = fmt::format("{}, which is an internal error", problem),
      .hint = {"this is a bug in ppc, not in the program. Use ", OptionReference{Option::DisableOptimization},
               " to avoid it, and report it with the program and its data"}};
}

}  // namespace ppc::model
