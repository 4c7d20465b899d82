#include "compiler/lower/solvers/checks.h"

#include <limits>

#include "compiler/lower/indexing.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

using abi::Status;
using ir::Value;

Value is_finite(Emitter& b, Value x) {
  return b.lt(b.apply(ir::Op::Abs, {x}), b.real(std::numeric_limits<double>::infinity()));
}

std::pair<Value, std::string_view> test_membership(Emitter& b, Value x, Domain domain) {
  const Value zero = b.zero(x->type);
  switch (domain) {
    case Domain::Finite: return {is_finite(b, x), "finite"};
    case Domain::Positive: return {b.lt(zero, x), "positive"};
    case Domain::PositiveFinite: return {b.create_and(b.lt(zero, x), is_finite(b, x)), "positive and finite"};
    default: return {b.le(zero, x), "zero or more"};
  }
}

Message& describe_violation(Message& message, const Tensor& subject, std::string_view role) {
  return message.name(subject, role).add(" is ").add(subject.value).add(", but must be ");
}

}  // namespace

void require(const Context& context, const SolverArgument& argument, Domain domain) {
  Emitter& b = context.b;
  const Tensor& tensor = argument.tensor;
  for_each_index(b, tensor, [&](const Indices& at) {
    const Tensor x = at.empty() ? load_if_scalar(b, tensor) : load_element(b, tensor, at);
    const auto condition = test_membership(b, x.value, domain);
    context.check(condition.first, Status::Rejected, [&](Message& message) {
      describe_violation(message, x, (at.empty() ? "" : "an element of ") + argument.role)
          .add(condition.second);
    });
  });
}

void require_times(const Context& context, const SolverArgument& initial, const SolverArgument& outputs) {
  Emitter& b = context.b;
  require(context, initial, Domain::Finite);
  require(context, outputs, Domain::Finite);
  require_elements(context, outputs);
  const Value count = outputs.tensor.shape[0];
  // Over all the times, so that an empty array is never read.
  b.loop(count, [&](Value k) {
    const Tensor time = load_element(b, outputs.tensor, {k});
    const Value before =
        element(b, outputs.tensor, {b.apply(ir::Op::Max, {b.sub(k, b.integer(1)), b.integer(0)})});
    context.check(b.le(before, time.value), Status::Rejected, [&](Message& message) {
      describe_violation(message, time, "an output time")
          .add("no less than the time before it, ")
          .add(before);
    });
    context.check(b.lt(initial.tensor.value, time.value), Status::Rejected, [&](Message& message) {
      describe_violation(message, time, "an output time")
          .add("greater than the initial time, ")
          .add(initial.tensor.value);
    });
  });
}

void require_limits(const Context& context, const SolverArgument& lower, const SolverArgument& upper) {
  Emitter& b = context.b;
  const Value from = lower.tensor.value;
  const Value to = upper.tensor.value;
  context.check(b.le(from, to), Status::Rejected, [&](Message& message) {
    describe_violation(message, lower.tensor, lower.role).add("no greater than the upper limit, ").add(to);
  });
  context.check(b.create_or(b.lt(from, to), is_finite(b, from)), Status::Rejected,
                [&](Message& message) { message.add("both limits are ").add(from); });
}

void require_elements(const Context& context, const SolverArgument& argument) {
  Emitter& b = context.b;
  context.check(b.lt(b.integer(0), argument.tensor.shape[0]), Status::Fatal, [&](Message& message) {
    message.name(argument.tensor, argument.role).add(" must not be empty");
  });
}

void require_one_or_two(const Context& context, const SolverArgument& argument) {
  Emitter& b = context.b;
  const Value choice = argument.tensor.value;
  context.check(
      b.create_or(b.eq(choice, b.integer(1)), b.eq(choice, b.integer(2))), Status::Fatal,
      [&](Message& message) { describe_violation(message, argument.tensor, argument.role).add("1 or 2"); });
}

}  // namespace ppc::lower
