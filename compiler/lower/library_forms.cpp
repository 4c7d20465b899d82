// The forms that only the library can use. docs/library.md gives their meaning.
#include <utility>

#include "compiler/autodiff/second_order.h"
#include "compiler/lower/analysis.h"
#include "compiler/lower/intrinsics.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

using ir::Op;

void add_parts(Message& message, const IntrinsicCall& call, std::size_t first) {
  for (std::size_t k = first; k < call.arity(); ++k) {
    const ast::Expr& part = call.argument(k);
    if (const auto* literal = std::get_if<ast::StringLiteral>(&part.node)) {
      message.add(literal->value);
    } else {
      message.add(evaluate_scalar(call.frame, part));
    }
  }
}

Leaves require(const IntrinsicCall& call) {
  call.context.check(evaluate_condition(call.frame, call.argument(0)), abi::Status::Rejected,
                     [&](Message& message) {
                       const Tensor subject = call.tensor(1);
                       message.name(subject, call.argument(1).span.text());
                       if (subject.rank() == 0) message.add(" is ").add(subject.value).add(", but");
                       add_parts(message.add(" must be "), call, 2);
                     });
  return {};
}

Leaves require_size(const IntrinsicCall& call) {
  call.context.check(evaluate_condition(call.frame, call.argument(0)), abi::Status::Fatal,
                     [&](Message& message) { add_parts(message, call, 1); });
  return {};
}

Leaves term(const IntrinsicCall& call) {
  const bool is_dropped = call.context.drop_constants && is_data(call.frame, call.argument(0));
  return is_dropped ? Leaves{scalar(call.context.b.zero(element_type(call.result)))}
                    : promote(call.context.b, call.leaves(0), call.result);
}

Leaves at_order(const IntrinsicCall& call, std::size_t k, int order) {
  const int outer = std::exchange(call.frame.context.derivative_order, order);
  Leaves leaves = promote(call.context.b, call.leaves(k), call.result);
  call.frame.context.derivative_order = outer;
  return leaves;
}

Leaves with_partials(const IntrinsicCall& call) {
  const int order = call.context.derivative_order;
  std::vector<ir::Value> operands{at_order(call, 0, 0)[0].value};
  if (order == 0) return {scalar(operands[0])};
  for (std::size_t k = 1; k < call.arity(); k += 2) {
    if (is_data(call.frame, call.argument(k))) continue;
    const ir::Value x = call.tensor(k).value;
    if (!x->is_constant()) operands.insert(operands.end(), {x, at_order(call, k + 1, order - 1)[0].value});
  }
  return {scalar(call.context.b.apply(Op::Derived, std::move(operands)))};
}

Leaves with_tangent(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  const int order = call.context.derivative_order;
  Leaves values = at_order(call, 0, 0);
  if (order == 0) return values;
  if (order > 1) throw NoSecondDerivative();
  const Leaves tangents = at_order(call, 1, order - 1);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (values[k].type != ir::Type::Real) continue;
    values[k] =
        elementwise(b, ir::Type::Real, {values[k], tangents[k]}, [&b](const auto& pair, const Indices& at) {
          return b.apply(Op::Derived, {element(b, pair[0], at), element(b, pair[1], at), b.real(1)});
        });
  }
  return values;
}

Leaves frozen(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  Leaves leaves = at_order(call, 0, 0);
  // The module's order decides: a linear form is lowered at order 0, and yet is differentiated.
  if (b.unit.options.derivative_order == 0 || is_data(call.frame, call.argument(0))) return leaves;
  for (Tensor& leaf : leaves) {
    if (leaf.type == ir::Type::Real) leaf = convert(b, leaf, Op::Derived);
  }
  return leaves;
}

Leaves argument_is_data(const IntrinsicCall& call) {
  return {scalar(call.context.b.integer(is_data(call.frame, call.argument(0)) ? 1 : 0))};
}

Leaves argument_is_constant(const IntrinsicCall& call) {
  return {scalar(call.context.b.integer(call.tensor(0).value->is_constant() ? 1 : 0))};
}

Leaves lower_unlikely_condition(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  const ir::Value condition = evaluate_condition(call.frame, call.argument(0));
  // Solvers interpret the statuses of their callbacks, so only the entry function speculates.
  const bool is_entry = &b.function() == &b.unit.output.module.entry();
  if (!b.unit.options.speculate || !is_entry || condition->is_constant() ||
      is_data(call.frame, call.argument(0))) {
    return {scalar(b.select(condition, b.integer(1), b.integer(0)))};
  }
  b.check(b.create_not(condition), abi::Status::Cancelled, abi::kNoSite);
  return {scalar(b.integer(0))};
}

Leaves scale(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  return {scalar(b.apply(Op::Scale, {to_real(b, call.tensor(0)).value, to_real(b, call.tensor(1)).value}))};
}

Leaves take_target(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  const ir::Value value = b.get(b.target);
  b.set(b.target, b.real(0));
  return {scalar(value)};
}

template <Op kOp>
Leaves operation(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  return {scalar(b.apply(kOp, {to_real(b, call.tensor(0)).value}))};
}

}  // namespace

Intrinsics library_forms() {
  return {
      {"require", require},
      {"require_size", require_size},
      {"take_target", take_target},
      {"term", term},
      {"with_partials", with_partials},
      {"with_tangent", with_tangent},
      {"frozen", frozen},
      {"is_data", argument_is_data},
      {"is_constant", argument_is_constant},
      {"is_unlikely", lower_unlikely_condition},
      {"ir_scale", scale},
      {"ir_sqrt", operation<Op::Sqrt>},
      {"ir_exp", operation<Op::Exp>},
      {"ir_log", operation<Op::Log>},
      {"ir_log1p", operation<Op::Log1p>},
      {"ir_floor", operation<Op::Floor>},
      {"ir_abs", operation<Op::Abs>},
      {"ir_to_int", operation<Op::ToInt>},
  };
}

}  // namespace ppc::lower
