// Adams and BDF by CVODES. The state and its derivatives are corrected simultaneously: they form one system,
// whose Newton matrix is taken to be that of the state, once for each column.
#include <cvodes/cvodes.h>
#include <fmt/core.h>
#include <sunmatrix/sunmatrix_dense.h>

#include <algorithm>
#include <cmath>

#include "stdlib/kernels/solvers/factorization.h"
#include "stdlib/kernels/solvers/methods.h"
#include "stdlib/kernels/solvers/rows_vector.h"
#include "stdlib/kernels/solvers/sundials.h"

namespace ppc::solvers {
namespace {

constexpr int kMaxErrorTestFailures = 20;
constexpr int kMaxConvergenceFailures = 50;

/// The user data of CVODES's callbacks.
struct CvodeSystem {
  const Problem& problem;
  StateJacobian jacobian{problem};
  Factorization newton_matrix{problem.arena(), problem.state_count()};
  std::span<double> values = allocate<double>(problem.arena(), problem.state_count());
  Rows cached_jacobian = allocate_rows(problem.arena(), problem.state_count(), problem.state_count());
  ExceptionGuard exception_guard;
};

CvodeSystem& get_cvode_system(void* data) { return *static_cast<CvodeSystem*>(data); }

int evaluate_right_hand_side(double time, N_Vector state, N_Vector slope, void* data) {
  CvodeSystem& system = get_cvode_system(data);
  return system.exception_guard.run(
      [&] { system.problem.evaluate(kCoupled, time, get_rows(state), get_rows(slope)); });
}

/// Computes I - gamma * Jacobian. CVODES can cache the Jacobian itself, but crashes if its copy cannot be
/// allocated.
int form_newton_matrix(double time, N_Vector state, N_Vector /*slope*/, SUNMatrix matrix,
                       booleantype may_reuse, booleantype* is_recomputed, double gamma, void* data,
                       N_Vector /*scratch*/, N_Vector /*scratch*/, N_Vector /*scratch*/) {
  CvodeSystem& system = get_cvode_system(data);
  const Rows& jacobian = system.cached_jacobian;
  *is_recomputed = may_reuse ? SUNFALSE : SUNTRUE;
  return system.exception_guard.run([&] {
    if (*is_recomputed) {
      get_rows(state).get_values(system.values.data());
      system.jacobian.evaluate(time, system.values.data(), jacobian.data);
    }
    std::transform(jacobian.data, jacobian.data + jacobian.size(), SM_DATA_D(matrix),
                   [=](double x) { return -gamma * x; });
    for (std::int64_t i = 0; i < jacobian.count; ++i) SM_ELEMENT_D(matrix, i, i) += 1;
  });
}

int compute_error_weights(N_Vector state, N_Vector weights, void* data) {
  const Problem& problem = get_cvode_system(data).problem;
  const double relative = problem.get_real(kRelativeTolerance);
  const std::span<const double> tolerances = problem.get_reals(kAbsoluteTolerances);
  const Rows& rows = get_rows(state);
  for (std::int64_t i = 0; i < rows.count; ++i) {
    const double absolute = tolerances[tolerances.size() == 1 ? 0 : i];
    std::transform(rows[i], rows[i + 1], get_rows(weights)[i],
                   [=](double value) { return 1 / (relative * std::abs(value) + absolute); });
  }
  return 0;
}

auto make_linear_solver(CvodeSystem& system, SUNContext context) {
  auto solver = make_owner<SUNLinSolFreeEmpty>(SUNLinSolNewEmpty(context));
  solver->content = &system;
  solver->ops->gettype = [](SUNLinearSolver) { return SUNLINEARSOLVER_DIRECT; };
  solver->ops->setup = [](SUNLinearSolver self, SUNMatrix matrix) {
    return get_cvode_system(self->content).newton_matrix.compute(SM_DATA_D(matrix)) ? SUNLS_SUCCESS
                                                                                    : SUNLS_LUFACT_FAIL;
  };
  solver->ops->solve = [](SUNLinearSolver self, SUNMatrix, N_Vector x, N_Vector b, double) {
    N_VScale(1, b, x);
    get_cvode_system(self->content).newton_matrix.solve_in_place(get_rows(x));
    return SUNLS_SUCCESS;
  };
  return solver;
}

/// Returns the CVODES flag. CVODES only warns about steps too short to change the time, and would take
/// millions of them, so this stops when a batch of steps makes no progress.
int advance(void* solver, N_Vector state, double& time, double output_time, std::int64_t max_steps) {
  constexpr std::int64_t kStepsPerBatch = 10'000;
  for (std::int64_t remaining_steps = max_steps;; remaining_steps -= kStepsPerBatch) {
    const double start_time = time;
    check_setup_flag(CVodeSetMaxNumSteps(solver, std::min(remaining_steps, kStepsPerBatch)));
    const int flag = CVode(solver, output_time, state, &time, CV_NORMAL);
    if (flag != CV_TOO_MUCH_WORK || remaining_steps <= kStepsPerBatch) return flag;
    if (time == start_time) return CV_ERR_FAILURE;
  }
}

[[noreturn]] void reject_flag(const Problem& problem, int flag, double time, double output_time) {
  switch (flag) {
    case CV_TOO_MUCH_WORK: reject_too_many_steps(problem, output_time);
    case CV_TOO_MUCH_ACC: reject(fmt::format("the tolerances are too tight to be met at time {}", time));
    case CV_TOO_CLOSE: reject("the first output time is too close to the initial time");
    default: reject(fmt::format("no step size met the tolerances at time {}", time));
  }
}

}  // namespace

void integrate_multistep(const Problem& problem, const Rows& state) {
  const std::span<const double> times = problem.get_reals(kTimes);
  const auto size = static_cast<sunindextype>(state.count);
  CvodeSystem system{problem};
  const auto context = make_sundials_context();
  const auto matrix = make_owner<SUNMatDestroy>(SUNDenseMatrix(size, size, context.get()));
  const auto linear_solver = make_linear_solver(system, context.get());
  const auto memory = make_owner<CVodeFree>(
      CVodeCreate(problem.get_method() == Method::Bdf ? CV_BDF : CV_ADAMS, context.get()));
  N_Vector vector = make_vector(state, problem.arena(), context.get());

  void* solver = memory.get();
  check_setup_flag(CVodeSetErrHandlerFn(solver, ignore_error_message, nullptr));
  check_setup_flag(CVodeInit(solver, evaluate_right_hand_side, times[0], vector));
  check_setup_flag(CVodeSetUserData(solver, &system));
  check_setup_flag(CVodeWFtolerances(solver, compute_error_weights));
  check_setup_flag(CVodeSetLinearSolver(solver, linear_solver.get(), matrix.get()));
  check_setup_flag(CVodeSetLinSysFn(solver, form_newton_matrix));
  check_setup_flag(CVodeSetMaxErrTestFails(solver, kMaxErrorTestFailures));
  check_setup_flag(CVodeSetMaxConvFails(solver, kMaxConvergenceFailures));

  for (std::int64_t k = 1; k < std::ssize(times); ++k) {
    double time = times[k - 1];
    const int flag = advance(solver, vector, time, times[k], problem.get_integer(kMaxSteps));
    system.exception_guard.rethrow();
    if (flag < 0) reject_flag(problem, flag, time, times[k]);
    std::copy_n(state.data, state.size(), problem.get_solution(k - 1).data);
  }
}

}  // namespace ppc::solvers
