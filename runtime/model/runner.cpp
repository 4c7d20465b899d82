#include "runtime/model/runner.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ppc/error.h"

namespace ppc::model {

Runner::Runner(const ModelOptions& options) : print_(options.print ? &options.print : nullptr) {
  static const std::atomic<bool> never_cancelled = false;
  context.cancel = options.cancel != nullptr ? options.cancel : &never_cancelled;
  context.host = &host;
}

double Runner::get_violation() const {
  if (context.failed_site == abi::kNoSite) return std::nan("");
  std::vector<double> reals;
  const abi::Slot* slot = context.failure_values.data();
  for (const auto& part : (*host.sites)[context.failed_site].text) {
    const auto* placeholder = std::get_if<lower::Site::Placeholder>(&part);
    if (placeholder == nullptr) continue;
    if (placeholder->type.base == ast::Base::Real) reals.push_back(slot->real);
    ++slot;
  }
  if (reals.empty()) return std::nan("");
  const double value = reals.front();
  const auto distance = [&](double bound) { return std::abs(value - bound); };
  return reals.size() == 1 ? value : value - std::ranges::min(std::span(reals).subspan(1), {}, distance);
}

abi::Status Runner::run_counting(const CompiledFunction& function, abi::Slot* slots) {
  solver_work->max_count = 0;
  const abi::SolverWorkScope scope(*solver_work);
  return function.code.run(context, slots);
}

void Runner::throw_cancelled() { throw Cancelled(); }

}  // namespace ppc::model
