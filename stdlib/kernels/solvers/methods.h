// The numerical methods. Each throws `Failure` if it does not converge.
#pragma once
#include "stdlib/kernels/solvers/problem.h"

namespace ppc::solvers {

// These advance `state` from the initial time, and fill the solution at each output time.
void integrate_runge_kutta(const Problem& problem, const Rows& state);
void integrate_multistep(const Problem& problem, const Rows& state);

// These replace the initial guess in `root`, whose rows have no derivatives, with a root.
void find_root_newton(const Problem& problem, const Rows& root);
void find_root_powell(const Problem& problem, const Rows& root);

/// Fills `kSolution` and `kSlopes`.
void integrate_function(const Problem& problem);

[[noreturn]] void reject_too_many_steps(const Problem& problem, double output_time);
[[noreturn]] void reject_too_many_iterations(const Problem& problem);

}  // namespace ppc::solvers
