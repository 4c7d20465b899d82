#include "compiler/lower/assignment.h"

#include <algorithm>

#include "compiler/lower/expressions.h"

namespace ppc::lower {
namespace {

using ast::BinaryOp;

/// Whether two values are structurally equal, which within one statement implies equal values.
bool is_same_value(ir::Value a, ir::Value b) {
  if (a == b) return true;
  return a->op == b->op && (a->is_pure() || a->op == ir::Op::Load) && a->primitive == b->primitive &&
         std::ranges::equal(a->operands, b->operands, is_same_value);
}

bool has_same_elements(const View& a, const View& b) {
  return a.offset != nullptr && b.offset != nullptr && is_same_value(a.offset, b.offset) &&
         std::ranges::equal(a.strides, b.strides, is_same_value);
}

/// Whether writing an element of `destination` could change an element of `source` at another index.
bool may_alias(const Tensor& destination, const Tensor& source) {
  return std::ranges::any_of(source.reads(), [&](const View& read) {
    return read.buffer == destination.view.buffer && !has_same_elements(read, destination.view);
  });
}

void assign(const Context& context, const Leaves& destinations, Leaves sources) {
  for (std::size_t k = 0; k < sources.size(); ++k) {
    context.check_same_shape(destinations[k], sources[k]);
    const std::vector<View> reads = sources[k].reads();
    const bool follows_a_write =
        std::any_of(destinations.data(), &destinations[k], [&](const Tensor& earlier) {
          return std::ranges::contains(reads, earlier.view.buffer, &View::buffer);
        });
    if (follows_a_write || may_alias(destinations[k], sources[k])) sources[k] = copy(context.b, sources[k]);
  }
  for (std::size_t k = 0; k < sources.size(); ++k) store(context.b, destinations[k], sources[k]);
}

void update(const Context& context, const Tensor& destination, BinaryOp op, Tensor operand) {
  Emitter& b = context.b;
  const bool is_sum = op == BinaryOp::Add || op == BinaryOp::Subtract;
  // An index that occurs twice in a scatter takes the last value, not the sum.
  if (!is_sum || destination.type != ir::Type::Real ||
      (!destination.is_strided() && destination.rank() > 0)) {
    return assign(context, {destination}, {arithmetic(context, op, destination, std::move(operand))});
  }
  if (operand.rank() > 0) context.check_same_shape(destination, operand);
  operand = to_real(b, may_alias(destination, operand) ? copy(b, operand) : operand);
  for_each_index(b, destination, [&](const Indices& at) {
    const ir::Value value = element(b, operand, at);
    b.add_to(destination.view.buffer, position(b, destination, at),
             op == BinaryOp::Add ? value : b.neg(value));
  });
}

/// Whether `expr` has the same text as `target`, and contains no call.
bool is_same_expression(const ast::Expr& target, const ast::Expr& expr) {
  return expr.type == target.type && expr.span.text() == target.span.text() &&
         !expr.span.text().contains('(');
}

}  // namespace

void lower_assignment(Frame& frame, const ast::Assignment& assignment, const SourceSpan& span) {
  const Context context = frame.context.at(span);
  const ast::Expr& target = *assignment.target;
  const auto update_with = [&](BinaryOp op, const ast::Expr& operand) {
    Tensor value = evaluate_tensor(frame, operand);
    update(context, evaluate_lvalue(frame, target)[0], op, std::move(value));
  };
  if (assignment.op) return update_with(*assignment.op, *assignment.value);
  if (const auto* sum = std::get_if<ast::Binary>(&assignment.value->node)) {
    const bool adds = sum->op == BinaryOp::Add;
    if ((adds || sum->op == BinaryOp::Subtract) && is_same_expression(target, *sum->left))
      return update_with(sum->op, *sum->right);
    if (adds && is_same_expression(target, *sum->right)) return update_with(sum->op, *sum->left);
  }
  Leaves sources = evaluate(frame, *assignment.value);
  assign(context, evaluate_lvalue(frame, target), std::move(sources));
}

}  // namespace ppc::lower
