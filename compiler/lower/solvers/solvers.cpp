// The arguments and defaults of each family of solvers.
#include "compiler/lower/solvers/solvers.h"

#include "compiler/lower/solvers/call.h"

namespace ppc::lower {
namespace {

using ir::Value;
using namespace solvers;

/// Returns `value`, with the additional partial derivative `slope` with respect to `x`.
Value add_partial(Emitter& b, Value value, Value x, Value slope) {
  return b.apply(ir::Op::Derived, {value, value, b.real(1), x, slope});
}

Tensor tabulate(Emitter& b, const Indices& shape, IndexFunction compute) {
  return copy(b, {.shape = shape, .compute = std::move(compute)});
}

void take_ode_controls(SolverCall& call) {
  const Tensor relative = call.take_control("the relative tolerance", Domain::PositiveFinite);
  const Tensor absolute = call.take_control("the absolute tolerance", Domain::PositiveFinite);
  call.set_controls(relative.value, absolute, call.take_count("the step limit"));
}

/// Sensitivities are integrated forwards, so only the controls of the forward pass have any effect.
void take_adjoint_controls(SolverCall& call, const Tensor& start) {
  const auto take_tolerances = [&](const std::string& pass) {
    const Tensor relative = call.take_control("the relative tolerance " + pass, Domain::PositiveFinite);
    const Tensor absolute = call.take_control("the absolute tolerance " + pass, Domain::PositiveFinite);
    if (absolute.rank() > 0) call.context().check_same_shape(start, absolute);
    return std::pair(relative.value, absolute);
  };
  const auto take_choice = [&](std::string role) {
    const SolverArgument choice = call.take(std::move(role));
    require_one_or_two(call.context(), choice);
    return choice.tensor.value;
  };
  const auto [relative, absolute] = take_tolerances("of the forward pass");
  take_tolerances("of the backward pass");
  take_tolerances("of the quadrature");
  call.set_controls(relative, absolute, call.take_count("the step limit"));
  call.take_count("the number of steps between checkpoints");
  take_choice("the interpolation polynomial");
  call.set(kMethod, take_choice("the forward solver"));
  take_choice("the backward solver");
}

/// (f, y0, t0, ts, ...)
template <Method kKind>
Leaves ode(const IntrinsicCall& node) {
  constexpr bool kIsExplicit = kKind == Method::DormandPrince || kKind == Method::CashKarp;
  SolverCall call(node, kKind);
  Emitter& b = call.context().b;
  const SolverArgument start = call.take("the initial state");
  const SolverArgument initial_time = call.take("the initial time");
  const SolverArgument times = call.take("the output times");
  require(call.context(), start, Domain::Finite);
  require_elements(call.context(), start);
  require_times(call.context(), initial_time, times);
  if (!call.find_controls()) {
    const Value tolerance = b.real(kIsExplicit ? 1e-6 : 1e-10);
    call.set_controls(tolerance, scalar(tolerance), b.integer(kIsExplicit ? 1'000'000 : 100'000'000));
  } else if (node.node.name == "ode_adjoint_tol_ctl") {
    take_adjoint_controls(call, start.tensor);
  } else {
    take_ode_controls(call);
  }
  call.require_finite_arguments();

  // Delaying the initial time is equivalent to moving the initial state backwards along its derivative.
  const bool start_varies = start.varies || initial_time.varies;
  const Value states = start.tensor.shape[0];
  const Indices shape{times.tensor.shape[0], states};
  Callback callback = call.callback(Callback::Signature::TimeAndState, states);
  call.set(kStart, start.tensor);
  call.set(kStartVaries, b.integer(start_varies ? 1 : 0));
  call.set_times(initial_time, times);
  call.set(kCoupled, callback.coupled(start_varies));
  if (!kIsExplicit) call.set(kByState, callback.by_state());
  SolverCall::Directions directions{callback.parameters()};
  if (start_varies) directions.insert(directions.begin(), start.tensor);
  const bool needs_slopes = initial_time.varies || times.varies;
  call.run(callback, directions, shape,
           {needs_slopes ? b.add(shape[0], b.integer(1)) : b.integer(0), states});

  if (initial_time.varies) {
    directions[0] = tabulate(b, {states}, [&](const Indices& i) {
      const Value slope = element(b, call.slopes(), {b.integer(0), i[0]});
      return add_partial(b, element(b, start.tensor, i), initial_time.tensor.value, b.neg(slope));
    });
  }
  return {tabulate(b, shape, [&](const Indices& at) {
    const Value value = call.element_with_derivatives(at, directions);
    if (!times.varies) return value;
    const Value slope = element(b, call.slopes(), {b.add(at[0], b.integer(1)), at[1]});
    return add_partial(b, value, element(b, times.tensor, {at[0]}), slope);
  })};
}

/// (f, guess, ...)
template <Method kKind, std::int64_t kDefaultSteps = 200>
Leaves root(const IntrinsicCall& node) {
  SolverCall call(node, kKind);
  Emitter& b = call.context().b;
  const SolverArgument guess = call.take("the guess");
  require_elements(call.context(), guess);
  require(call.context(), guess, Domain::Finite);
  if (call.find_controls()) {
    const Tensor of_step = call.take_control(
        kKind == Method::Newton ? "the scaling step" : "the relative tolerance", Domain::NonNegative);
    const Tensor of_function = call.take_control("the function tolerance", Domain::NonNegative);
    call.set_controls(of_step.value, of_function, call.take_count("the step limit"));
  } else {
    call.set_controls(b.real(kKind == Method::Newton ? 1e-3 : 1e-10), scalar(b.real(1e-6)),
                      b.integer(kDefaultSteps));
  }

  const Indices& shape = guess.tensor.shape;
  Callback callback = call.callback(Callback::Signature::State, shape[0]);
  const Callback::Form values = callback.values();
  call.set(kStart, guess.tensor);
  call.set(kValues, values);
  call.set(kByState, callback.by_state());
  call.set(kCoupled, callback.parameters().shape[0]->is_int(0) ? values : callback.coupled(false));
  const SolverCall::Directions directions{callback.parameters()};
  call.run(callback, directions, shape, {b.integer(0)});
  return {
      tabulate(b, shape, [&](const Indices& at) { return call.element_with_derivatives(at, directions); })};
}

/// (f, lower, upper, ...)
Leaves integral(const IntrinsicCall& node) {
  constexpr double kSquareRootOfEpsilon = 0x1p-26;
  SolverCall call(node, Method::Quadrature);
  Emitter& b = call.context().b;
  const SolverArgument lower = call.take("the lower limit");
  const SolverArgument upper = call.take("the upper limit");
  require_limits(call.context(), lower, upper);
  call.set(kRelativeTolerance, call.find_controls()
                                   ? call.take_control("the relative tolerance", Domain::NonNegative).value
                                   : b.real(kSquareRootOfEpsilon));

  Callback callback = call.callback(Callback::Signature::PointAndComplement, b.integer(0));
  call.set_times(lower, upper);
  call.set(kTheta, call.get_argument(0));
  call.set(kRealData, call.get_argument(1));
  call.set(kCoupled, callback.coupled(false));
  const SolverCall::Directions directions{callback.parameters()};
  call.run(callback, directions, {}, {b.integer(2)});
  Value value = call.element_with_derivatives({}, directions);
  if (lower.varies)
    value = add_partial(b, value, lower.tensor.value, b.neg(element(b, call.slopes(), {b.integer(0)})));
  if (upper.varies)
    value = add_partial(b, value, upper.tensor.value, element(b, call.slopes(), {b.integer(1)}));
  return {scalar(value)};
}

}  // namespace

Intrinsics solver_functions() {
  using enum Method;
  return {
      {"ode_rk45", ode<DormandPrince>},
      {"ode_rk45_tol", ode<DormandPrince>},
      {"ode_ckrk", ode<CashKarp>},
      {"ode_ckrk_tol", ode<CashKarp>},
      {"ode_adams", ode<Adams>},
      {"ode_adams_tol", ode<Adams>},
      {"ode_bdf", ode<Bdf>},
      {"ode_bdf_tol", ode<Bdf>},
      {"ode_adjoint_tol_ctl", ode<Bdf>},
      {"integrate_ode", ode<DormandPrince>},
      {"integrate_ode_rk45", ode<DormandPrince>},
      {"integrate_ode_adams", ode<Adams>},
      {"integrate_ode_bdf", ode<Bdf>},
      {"solve_newton", root<Newton>},
      {"solve_newton_tol", root<Newton>},
      {"solve_powell", root<Powell>},
      {"solve_powell_tol", root<Powell>},
      {"algebra_solver", root<Powell, 1000>},
      {"algebra_solver_newton", root<Newton>},
      {"integrate_1d", integral},
  };
}

}  // namespace ppc::lower
