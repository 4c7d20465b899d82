// Newton's method with a line search, by KINSOL.
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>

#include <algorithm>
#include <cmath>

#include "stdlib/kernels/solvers/factorization.h"
#include "stdlib/kernels/solvers/methods.h"
#include "stdlib/kernels/solvers/sundials.h"

namespace ppc::solvers {
namespace {

constexpr int kStepsPerJacobian = 10;

struct KinsolSystem {
  const Problem& problem;
  StateJacobian jacobian{problem};
  ExceptionGuard exception_guard;
};

Rows as_rows(N_Vector vector) { return {NV_DATA_S(vector), NV_LENGTH_S(vector), 1}; }

bool is_finite(N_Vector vector) {
  return std::ranges::all_of(std::span(NV_DATA_S(vector), NV_LENGTH_S(vector)),
                             [](double x) { return std::isfinite(x); });
}

/// KINSOL's line search does not terminate after a NaN. A recoverable error makes it shorten the step.
int evaluate_residual(N_Vector point, N_Vector residual, void* data) {
  constexpr int kRecoverable = 1;
  if (!is_finite(point)) return kRecoverable;
  KinsolSystem& system = *static_cast<KinsolSystem*>(data);
  const int flag = system.exception_guard.run(
      [&] { system.problem.evaluate(kValues, 0, as_rows(point), as_rows(residual)); });
  return flag == 0 && !is_finite(residual) ? kRecoverable : flag;
}

int evaluate_jacobian(N_Vector point, N_Vector /*residual*/, SUNMatrix matrix, void* data,
                      N_Vector /*scratch*/, N_Vector /*scratch*/) {
  KinsolSystem& system = *static_cast<KinsolSystem*>(data);
  return system.exception_guard.run(
      [&] { system.jacobian.evaluate(0, NV_DATA_S(point), SM_DATA_D(matrix)); });
}

/// KINSOL reports success after a short step, even one that its line search truncated far from any root, and
/// it scales steps by 1, however small the root. So this takes full Newton steps until the residual is within
/// its tolerance, or the next step is small relative to the root.
void refine_root(const Problem& problem, const Rows& point) {
  constexpr double kRelativeRoundingError = 1e-12;
  const Rows change = problem.allocate_state_rows(kValues);
  const auto is_small = [&](const auto& tolerance) {
    for (std::int64_t i = 0; i < point.count; ++i) {
      if (!(std::abs(change.data[i]) <= tolerance(point.data[i]))) return false;
    }
    return true;
  };
  // A tolerance of 0 asks KINSOL for its default.
  const auto get_tolerance = [](double tolerance, double power) {
    return tolerance > 0 ? tolerance : std::pow(UNIT_ROUNDOFF, power);
  };
  const double residual_tolerance = get_tolerance(problem.get_reals(kAbsoluteTolerances)[0], 1.0 / 3);
  const double step_tolerance = get_tolerance(problem.get_real(kRelativeTolerance), 2.0 / 3);
  const std::span values(point.data, point.count);
  const abi::Arena::Mark mark = problem.arena().mark();
  for (std::int64_t steps = 0; steps < problem.get_integer(kMaxSteps); ++steps) {
    problem.evaluate(kValues, 0, point, change);
    if (is_small([&](double) { return residual_tolerance; })) return;
    if (!solve_with_jacobian(problem, point.data, change) ||
        !is_small([&](double value) { return step_tolerance * (1 + std::abs(value)); })) {
      reject("no root was found: the search from the guess came to a halt");
    }
    const double rounding_error =
        kRelativeRoundingError * std::max(std::ranges::max(values), -std::ranges::min(values));
    if (is_small([&](double value) { return step_tolerance * std::abs(value) + rounding_error; })) return;
    std::transform(values.begin(), values.end(), change.data, values.begin(), std::minus());
    problem.arena().release(mark);
  }
  reject_too_many_iterations(problem);
}

}  // namespace

void find_root_newton(const Problem& problem, const Rows& root) {
  const auto size = static_cast<sunindextype>(root.count);
  KinsolSystem system{problem};
  const auto context = make_sundials_context();
  const auto point = make_owner<N_VDestroy>(N_VMake_Serial(size, root.data, context.get()));
  const auto ones = make_owner<N_VDestroy>(N_VClone(point.get()));
  const auto matrix = make_owner<SUNMatDestroy>(SUNDenseMatrix(size, size, context.get()));
  const auto linear_solver =
      make_owner<SUNLinSolFree>(SUNLinSol_Dense(point.get(), matrix.get(), context.get()));
  const auto memory = make_owner<KINFree>(KINCreate(context.get()));
  N_VConst(1, ones.get());

  void* solver = memory.get();
  check_setup_flag(KINSetErrHandlerFn(solver, ignore_error_message, nullptr));
  check_setup_flag(KINInit(solver, evaluate_residual, point.get()));
  check_setup_flag(KINSetUserData(solver, &system));
  check_setup_flag(KINSetLinearSolver(solver, linear_solver.get(), matrix.get()));
  check_setup_flag(KINSetJacFn(solver, evaluate_jacobian));
  check_setup_flag(KINSetNumMaxIters(solver, problem.get_integer(kMaxSteps)));
  check_setup_flag(KINSetFuncNormTol(solver, problem.get_reals(kAbsoluteTolerances)[0]));
  check_setup_flag(KINSetScaledStepTol(solver, problem.get_real(kRelativeTolerance)));
  check_setup_flag(KINSetMaxSetupCalls(solver, kStepsPerJacobian));
  // The default maximum step is proportional to the norm of the initial guess.
  if (N_VMaxNorm(point.get()) == 0) check_setup_flag(KINSetMaxNewtonStep(solver, size));

  const int flag = KINSol(solver, point.get(), KIN_LINESEARCH, ones.get(), ones.get());
  system.exception_guard.rethrow();
  if (flag == KIN_MAXITER_REACHED) reject_too_many_iterations(problem);
  if (flag == KIN_LSETUP_FAIL)
    reject("no root was found: the Jacobian is singular on the way from the guess");
  refine_root(problem, root);
}

}  // namespace ppc::solvers
