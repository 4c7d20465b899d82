// Powell's hybrid method, by Eigen's port of MINPACK.
#include <fmt/core.h>

#include <unsupported/Eigen/NonLinearOptimization>

#include "stdlib/kernels/solvers/methods.h"

namespace ppc::solvers {
namespace {

struct PowellSystem {
  const Problem& problem;
  StateJacobian jacobian{problem};
  Rows input = problem.allocate_state_rows(kValues);

  int operator()(const Eigen::VectorXd& point, Eigen::VectorXd& residual) const {
    input.set_values(point.data());
    problem.evaluate(kValues, 0, input, {residual.data(), residual.size(), 1});
    return 0;
  }

  int df(const Eigen::VectorXd& point, Eigen::MatrixXd& matrix) const {
    jacobian.evaluate(0, point.data(), matrix.data());
    return 0;
  }
};

}  // namespace

void find_root_powell(const Problem& problem, const Rows& root) {
  PowellSystem system{problem};
  Eigen::HybridNonLinearSolver<PowellSystem> solver(system);
  solver.parameters.xtol = problem.get_real(kRelativeTolerance);
  solver.parameters.maxfev = problem.get_integer(kMaxSteps);
  Eigen::VectorXd point = Eigen::Map<const Eigen::VectorXd>(root.data, root.count);
  solver.solve(point);
  if (solver.nfev >= solver.parameters.maxfev) reject_too_many_iterations(problem);

  const double norm = solver.fvec.norm();
  const double tolerance = problem.get_reals(kAbsoluteTolerances)[0];
  if (!(norm <= tolerance)) {
    reject(fmt::format(
        "no root was found: the search ended where the function has norm {:g}, above the tolerance {:g}",
        norm, tolerance));
  }
  root.set_values(point.data());
}

}  // namespace ppc::solvers
