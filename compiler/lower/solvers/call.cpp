#include "compiler/lower/solvers/call.h"

#include <algorithm>

#include "compiler/autodiff/second_order.h"
#include "compiler/frontend/higher_order.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/opaque_calls.h"
#include "ppc/error.h"

namespace ppc::lower {

using ir::Type;
using ir::Value;
using namespace solvers;

SolverCall::SolverCall(const IntrinsicCall& call, Method method)
    : node_(call.node),
      context_(call.context),
      b_(call.context.b),
      arguments_(evaluate_arguments(call.frame, call.node, 1)),
      operands_(kCaptures, b_.integer(0)) {
  context_.function = node_.name;
  if (context_.derivative_order > 1) throw NoSecondDerivative();
  for (Operand& argument : arguments_) {
    for (Tensor& leaf : argument.leaves) leaf = materialize_if_expensive(b_, load_if_scalar(b_, leaf));
  }
  set(kMethod, b_.integer(static_cast<std::int64_t>(method)));
}

SolverArgument SolverCall::take(std::string role) {
  const Operand argument = arguments_.front();
  arguments_.erase(arguments_.begin());
  return {argument.leaves[0], std::move(role), !argument.is_data && context_.derivative_order > 0};
}

bool SolverCall::find_controls() {
  constexpr std::ptrdiff_t kOldCallbackArguments = 3;
  const frontend::HigherOrder& form = *frontend::find_higher_order(node_.name);
  if (form.variadic) return !form.controls.empty();
  std::ranges::rotate(arguments_, arguments_.begin() + kOldCallbackArguments);
  return std::ssize(arguments_) > kOldCallbackArguments;
}

Tensor SolverCall::take_control(std::string role, Domain domain) {
  const SolverArgument control = take(std::move(role));
  require(context_, control, domain);
  return control.tensor;
}

Value SolverCall::take_count(std::string role) {
  SolverArgument count = take(std::move(role));
  if (count.tensor.type == Type::Real) count.tensor = scalar(b_.apply(ir::Op::ToInt, {count.tensor.value}));
  require(context_, count, Domain::Positive);
  return count.tensor.value;
}

void SolverCall::require_finite_arguments() const {
  for (const Operand& argument : arguments_) {
    for (const Tensor& leaf : argument.leaves) {
      if (leaf.type == Type::Real) require(context_, {leaf, "an argument of the system"}, Domain::Finite);
    }
  }
}

Callback SolverCall::callback(Callback::Signature signature, Value states) const {
  return {context_, *std::get<ast::Name>(node_.arguments[0]->node).function, signature, states, arguments_};
}

void SolverCall::set(Argument k, const Tensor& reals) { set(k, make_contiguous(b_, reals).view.buffer); }

void SolverCall::set(Argument k, Callback::Form form) {
  operands_[k] = form.function;
  operands_[k + 1] = form.width;
}

void SolverCall::set_controls(Value relative, const Tensor& absolute, Value max_steps) {
  set(kRelativeTolerance, relative);
  set(kAbsoluteTolerances, absolute);
  set(kMaxSteps, max_steps);
}

void SolverCall::set_times(const SolverArgument& first, const SolverArgument& later) {
  const Value count = product(b_, later.tensor.shape);
  const Tensor times = allocate(b_, Type::Real, {b_.add(count, b_.integer(1))}, false);
  b_.store(times.view.buffer, b_.integer(0), first.tensor.value);
  store(b_, select(b_, times, {{.start = b_.integer(1), .count = count}}), later.tensor);
  set(kTimes, times);
  set(kFirstTimeVaries, b_.integer(first.varies ? 1 : 0));
  set(kLaterTimesVary, b_.integer(later.varies ? 1 : 0));
}

void SolverCall::run(const Callback& callback, const Directions& directions, Indices shape,
                     Indices slopes_shape) {
  for (const Tensor& direction : directions)
    set(kDirections, b_.add(operands_[kDirections], direction.shape[0]));
  shape.push_back(operands_[kCoupledWidth]);
  rows_ = allocate(b_, Type::Real, std::move(shape), false);
  slopes_ = allocate(b_, Type::Real, std::move(slopes_shape), false);
  set(kSolution, rows_);
  set(kSlopes, slopes_);
  operands_.append_range(callback.captures());
  b_.call(get_solve_kernel(callback.may_print()), operands_, (1U << kSolution) | (1U << kSlopes),
          context_.site());
}

Value SolverCall::element_with_derivatives(const Indices& at, const Directions& directions) const {
  const Tensor row = part(b_, rows_, at);
  return operands_[kDirections]->is_int(0) ? element(b_, row, {b_.integer(0)})
                                           : value_with_derivatives(b_, row, directions);
}

}  // namespace ppc::lower
