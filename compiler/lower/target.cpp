#include "compiler/lower/target.h"

#include <limits>

#include "compiler/lower/calls.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/message.h"
#include "compiler/lower/truncation.h"

namespace ppc::lower {
namespace {

void check_density_remains(const Context& context) {
  Emitter& b = context.b;
  if (!b.unit.options.reject_zero_density || context.in_library) return;
  const ir::Value target = get_current_target(b);
  context.check(b.lt(b.real(-std::numeric_limits<double>::infinity()), target), abi::Status::Rejected,
                [&](Message& message) { message.add("this statement makes the log density ").add(target); });
}

bool is_log_density(const ast::Call& call) {
  return call.function != nullptr && (call.name.ends_with("_lpdf") || call.name.ends_with("_lpmf"));
}

}  // namespace

ir::Value get_current_target(Emitter& b) {
  return b.earlier_target != nullptr ? b.add(b.earlier_target, b.get(b.target)) : b.get(b.target);
}

void lower_increment(Frame& frame, const ast::Increment& increment, const SourceSpan& span) {
  Emitter& b = frame.context.b;
  if (increment.jacobian && !b.unit.options.jacobian) return;
  const ast::Expr& expr = *increment.value;
  if (const auto* call = std::get_if<ast::Call>(&expr.node); call != nullptr && is_log_density(*call)) {
    add_call(frame.context.at(expr.span), b.target, *call->function, evaluate_arguments(frame, *call),
             call->unnormalized);
  } else {
    const Tensor terms = to_real(b, evaluate_tensor(frame, expr));
    for_each_index(b, terms,
                   [&](const Indices& at) { b.add_to(b.target, b.integer(0), element(b, terms, at)); });
  }
  check_density_remains(frame.context.at(span));
}

void lower_tilde(Frame& frame, const ast::Tilde& tilde, const SourceSpan& span) {
  const Context context = frame.context.at(span);
  const auto& call = std::get<ast::Call>(tilde.density->node);
  Arguments arguments = evaluate_arguments(frame, call);
  if (tilde.lower || tilde.upper) {
    for (Operand& argument : arguments) {
      for (Tensor& leaf : argument.leaves) leaf = materialize_if_expensive(context.b, leaf);
    }
    add_call(context, context.b.target, *call.function, arguments, true);
    lower_truncation(frame, context, tilde, std::move(arguments));
  } else {
    add_call(context, context.b.target, *call.function, std::move(arguments), true);
  }
  check_density_remains(context);
}

}  // namespace ppc::lower
