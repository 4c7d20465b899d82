#include "runtime/driver/start.h"

#include <fmt/core.h>

namespace ppc {

StartHook make_init_hook(std::span<const Data> inits, std::function<Evaluator&(int index)> get_evaluator,
                         StartHook next) {
  if (inits.empty()) return next;
  return [inits, get_evaluator = std::move(get_evaluator), next = std::move(next)](
             int index, std::span<double> point) -> std::optional<Diagnostic> {
    Evaluator& evaluator = get_evaluator(index);
    if (evaluator.unconstrain(inits[index % inits.size()], point)) return evaluator.get_last_failure();
    return next ? next(index, point) : std::nullopt;
  };
}

Error explain_initialization_error(const InitializationError& error, Evaluator& evaluator) {
  const std::vector<double>& point = error.get_last_point();
  const auto rejection =
      point.size() == evaluator.dimension() ? evaluator.inspect_rejection(point) : std::nullopt;
  Diagnostic cause = rejection ? evaluator.get_last_failure() : error.get_diagnostics().front();
  if (evaluator.dimension() == 0 || (rejection && rejection->kind == RejectionDetails::Kind::InternalError))
    return Error(std::move(cause));

  const int attempt_count = error.get_attempt_count();
  const std::string heading =
      attempt_count == 1 ? "the starting point does not work:"
                         : fmt::format("none of {} starting points works. At the last one:", attempt_count);
  const Hint hint{
      "if a parameter is the cause, declare it with the bounds that its uses need, or give a valid start (",
      OptionReference{Option::Init}, ")"};
  if (!rejection && !point.empty())
    return {DiagnosticCode::Initialization, heading + '\n' + cause.message, hint};
  Diagnostic summary{.code = DiagnosticCode::Initialization, .message = heading};
  (cause.hint.parts.empty() ? cause : summary).hint = hint;
  return Error(std::vector{summary, cause});
}

}  // namespace ppc
