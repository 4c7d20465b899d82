// The code that the methods of one family share, and the kernel's exception boundary.
#include "stdlib/kernels/solvers/solve.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stdlib/kernels/solvers/factorization.h"
#include "stdlib/kernels/solvers/methods.h"

namespace ppc::solvers {
namespace {

void require_finite_states(const Problem& problem) {
  const std::span<const double> times = problem.get_reals(kTimes).subspan(1);
  for (std::int64_t k = 0; k < std::ssize(times); ++k) {
    const Rows state = problem.get_solution(k);
    for (std::int64_t i = 0; i < state.count; ++i) {
      if (std::isfinite(state[i][0])) continue;
      reject(fmt::format("element {} of the state is not finite at time {}", i + 1, times[k]));
    }
  }
}

void solve_ode(const Problem& problem) {
  const std::span<const double> times = problem.get_reals(kTimes);
  const Rows state = problem.allocate_state_rows(kCoupled);
  state.set_values(problem.get_reals(kStart).data());
  if (problem.get_flag(kStartVaries)) {
    for (std::int64_t i = 0; i < state.count; ++i) state[i][1 + i] = 1;
  }
  const Rows slope = problem.allocate_state_rows(kCoupled);
  const auto record_slope = [&](std::int64_t k, const Rows& at) {
    problem.evaluate(kCoupled, times[k], at, slope);
    slope.get_values(&problem.get_reals(kSlopes)[k * state.count]);
  };
  if (problem.get_flag(kFirstTimeVaries)) record_slope(0, state);

  const bool is_explicit =
      problem.get_method() == Method::DormandPrince || problem.get_method() == Method::CashKarp;
  (is_explicit ? integrate_runge_kutta : integrate_multistep)(problem, state);
  require_finite_states(problem);
  if (!problem.get_flag(kLaterTimesVary)) return;
  for (std::int64_t k = 1; k < std::ssize(times); ++k) record_slope(k, problem.get_solution(k - 1));
}

/// By the implicit function theorem, the root moves by -(df/dy)^-1 df/dp.
void solve_algebraic(const Problem& problem) {
  const Rows root = problem.allocate_state_rows(kValues);
  root.set_values(problem.get_reals(kStart).data());
  (problem.get_method() == Method::Newton ? find_root_newton : find_root_powell)(problem, root);

  const Rows solution = problem.get_solution();
  if (problem.get_integer(kDirections) > 0) {
    const Rows fixed = problem.allocate_state_rows(kCoupled);
    fixed.set_values(root.data);
    problem.evaluate(kCoupled, 0, fixed, solution);
    if (!solve_with_jacobian(problem, root.data, solution)) {
      reject("the Jacobian is singular at the root, so the root has no derivative");
    }
    std::transform(solution.data, solution.data + solution.size(), solution.data, std::negate());
  }
  solution.set_values(root.data);
}

void solve(const Problem& problem) {
  std::ranges::fill(problem.get_reals(kSlopes), 0.0);
  switch (problem.get_method()) {
    case Method::Newton:
    case Method::Powell: return solve_algebraic(problem);
    case Method::Quadrature: return integrate_function(problem);
    default: return solve_ode(problem);
  }
}

abi::Status solve_guarded(abi::Context& context, abi::Slot* arguments) {
  const abi::Arena::Mark mark = context.scoped.mark();
  abi::Status status = abi::Status::Ok;
  abi::SolverWork unlimited;
  abi::SolverWork* const current = abi::SolverWorkScope::get_current();
  abi::SolverWork& work = current != nullptr ? *current : unlimited;
  if (work.depth++ == 0) work.count = 0;
  try {
    solve(Problem(context, arguments, work));
  } catch (Failure& failure) {
    status = failure.status;
    if (!failure.message.empty()) context.message = std::move(failure.message);
  } catch (const std::bad_alloc&) {
    status = abi::Status::Fatal;
    context.message = "there is not enough memory for a system of this size";
  } catch (const std::exception& error) {
    status = abi::Status::Fatal;
    context.message = error.what();
  }
  --work.depth;
  work.max_count = std::max(work.max_count, work.count);
  context.scoped.release(mark);
  return status;
}

}  // namespace

void reject_too_many_steps(const Problem& problem, double output_time) {
  reject(fmt::format("time {} was not reached within the limit of {} steps", output_time,
                     problem.get_integer(kMaxSteps)));
}

void reject_too_many_iterations(const Problem& problem) {
  reject(fmt::format("no root was found within the limit of {} steps", problem.get_integer(kMaxSteps)));
}

const abi::Kernel& get_solve_kernel(bool has_effects) {
  static constexpr abi::Kernel kSilent{.name = "solve", .entry = solve_guarded, .can_fail = true};
  static constexpr abi::Kernel kPrinting{
      .name = "solve_and_print", .entry = solve_guarded, .has_effects = true, .can_fail = true};
  return has_effects ? kPrinting : kSilent;
}

}  // namespace ppc::solvers
