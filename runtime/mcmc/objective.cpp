#include "runtime/mcmc/objective.h"

#include <fmt/core.h>

#include <cmath>

#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {

Position Objective::find_start(Rng& rng, double radius, const StartHook& on_start, int index) {
  constexpr int kMaxAttemptCount = 100;
  if (!(radius >= 0 && std::isfinite(radius))) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("the radius of starts must be finite and not negative, but is {}", radius));
  }
  Position position(density_.dimension());
  std::optional<Diagnostic> rejection;
  std::vector<double> last_point;
  int attempt_count = 0;
  for (; attempt_count < kMaxAttemptCount; ++attempt_count) {
    for (double& x : position.point) x = radius * (2 * uniform(rng) - 1);
    if (on_start) rejection = on_start(index, position.point);
    if (rejection) continue;
    if (attempt_count > 0 && std::ranges::equal(position.point, last_point))
      break;  // The point is not random.
    evaluate(position);
    if (position.is_finite()) return position;
    if (density_.exceeded_work_limit()) {  // The limit has now grown, and this start is not known to fail.
      --attempt_count;
      last_point.clear();
      continue;
    }
    last_point.assign(position.point.begin(), position.point.end());
  }
  if (rejection) throw InitializationError(*rejection, attempt_count, {});
  const std::string message = std::isfinite(position.log_density)
                                  ? "the gradient of the log density is not finite at the start"
                                  : fmt::format("the log density is {} at the start", position.log_density);
  throw InitializationError({.code = DiagnosticCode::Initialization, .message = message}, attempt_count,
                            std::move(last_point));
}

}  // namespace ppc::mcmc
