// The kernel that implements every solver, and its calling convention.
//
// Values are stored with their derivatives as rows: a row is one value, then its derivative in each
// direction, then zeros up to the width. The directions are the initial state, if that depends on parameters,
// and then the parameters.
#pragma once
#include <cstdint>

#include "stdlib/kernels/registry.h"

namespace ppc::solvers {

/// `Adams` and `Bdf` have the values of the `solver_forward` argument of `ode_adjoint_tol_ctl`.
enum class Method : std::int64_t { DormandPrince, Adams, Bdf, CashKarp, Newton, Powell, Quadrature };

/// The kernel's arguments. Their values must have been validated.
enum Argument : int {
  kMethod,
  kSolution,  ///< Output: a row per element of the result.
  kSlopes,    ///< Output: the callback's values at the times that depend on parameters, and zeros at the
              ///< others.
  kStart,     ///< The initial state or the initial guess.
  kTimes,     ///< The initial time and the output times, or the two limits.
  kTheta,     ///< An integrand's real arguments, whose values are candidates for the location of a peak.
  kRealData,
  kStartVaries,
  kFirstTimeVaries,
  kLaterTimesVary,
  kDirections,

  kRelativeTolerance,   ///< For `Newton`, the tolerance on the step.
  kAbsoluteTolerances,  ///< One, or one per state. For roots, the tolerance on the residual.
  kMaxSteps,

  // Forms of the callback, each followed by the width of its rows. Those that the method does not use are 0.
  kValues,  ///< No directions.
  kValuesWidth,
  kByState,  ///< A direction per element of the state.
  kByStateWidth,
  kCoupled,  ///< The directions of the solution.
  kCoupledWidth,

  // The callback's own arguments start here. The kernel overwrites the first four.
  kTime,        ///< Or the variable of integration.
  kComplement,  ///< The distance of that variable from the nearer limit.
  kInput,       ///< A row per element of the state.
  kOutput,      ///< Output: a row per element of the callback's result.
  kCaptures,
};

/// Returns the kernel. `has_effects` is whether the callback may print.
[[nodiscard]] const abi::Kernel& get_solve_kernel(bool has_effects);

}  // namespace ppc::solvers
