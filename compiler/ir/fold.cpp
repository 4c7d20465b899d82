#include "compiler/ir/fold.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "compiler/ir/evaluate.h"
#include "stdlib/kernels/call_primitive.h"

namespace ppc::ir {
namespace {

Value evaluate_integers(Builder& b, Op op, std::int64_t x, std::int64_t y) {
  if (get_traits(op).is_comparison) return b.boolean(evaluate_comparison(op, x, y));
  if (op == Op::ToReal) return b.real(static_cast<double>(x));
  const std::optional<std::int64_t> result = evaluate_integer(op, x, y);
  return result ? b.integer(*result) : nullptr;
}

Value evaluate_reals(Builder& b, Op op, double x, double y) {
  if (get_traits(op).is_comparison) return b.boolean(evaluate_comparison(op, x, y));
  if (op == Op::ToInt) return b.integer(saturate_to_integer(x));
  const std::optional<double> result = evaluate_real(op, x, y);
  return result ? b.real(*result) : nullptr;
}

bool has_constant_operand(Value x, Op op) { return x->op == op && x->operand(1)->is_constant(); }

/// Moves constant summands outwards, so that `i + 1 - 1` is `i`.
Value fold_integer_sum(Builder& b, Op op, Value x, Value y) {
  if (y->is_int(0)) return x;
  if (op == Op::Sub && x == y) return b.integer(0);
  if (op == Op::Sub && y->is_constant()) return b.add(x, b.neg(y));
  if (has_constant_operand(x, Op::Add)) {
    return y->is_constant() ? b.add(x->operand(0), b.add(x->operand(1), y))
                            : b.add(b.apply(op, {x->operand(0), y}), x->operand(1));
  }
  if (has_constant_operand(y, Op::Add)) return b.apply(op, {b.apply(op, {x, y->operand(0)}), y->operand(1)});
  if (op == Op::Sub && x->op == Op::Add && x->operand(0) == y) return x->operand(1);
  if (op == Op::Sub && x->op == Op::Add && x->operand(1) == y) return x->operand(0);
  return nullptr;
}

Value fold_integers(Builder& b, Op op, Value x, Value y) {
  switch (op) {
    case Op::Add:
    case Op::Sub: return fold_integer_sum(b, op, x, y);
    case Op::Mul:
      if (y->is_int(0)) return y;
      if (y->is_int(1)) return x;
      if (y->is_constant() && has_constant_operand(x, Op::Add)) {
        return b.add(b.mul(x->operand(0), y), b.mul(x->operand(1), y));
      }
      return y->is_constant() && has_constant_operand(x, Op::Mul)
                 ? b.mul(x->operand(0), b.mul(x->operand(1), y))
                 : nullptr;
    case Op::Div: return y->is_int(1) ? x : nullptr;
    case Op::Abs: return x->range.lo >= 0 ? x : nullptr;
    case Op::Min:
    case Op::Max:
      if (x == y || x->range.hi <= y->range.lo) return op == Op::Min ? x : y;
      if (y->range.hi <= x->range.lo) return op == Op::Min ? y : x;
      return nullptr;
    default: return nullptr;
  }
}

bool is_power_of_two(double x) {
  int exponent = 0;
  return std::abs(std::frexp(x, &exponent)) == 0.5 && std::isnormal(1 / x);
}

Value fold_product(Builder& b, Value x, Value y, Tolerance tolerance) {
  if (y->is_real(1)) return x;
  if (y->is_real(-1)) return b.neg(x);
  if (y->is_real(0) && x->range.finite()) return y;
  if (x->op == Op::Neg) return b.neg(b.mul(x->operand(0), y, tolerance));
  if (y->op == Op::Neg) return b.neg(b.mul(x, y->operand(0), tolerance));
  return nullptr;
}

Value fold_reals(Builder& b, Op op, Value x, Value y, Tolerance tolerance) {
  switch (op) {
    case Op::Add:
      if (y->is_real(0)) return x;
      if (y->op == Op::Neg) return b.sub(x, y->operand(0));
      return x->op == Op::Neg ? b.sub(y, x->operand(0)) : nullptr;
    case Op::Sub:
      if (y->is_real(0)) return x;
      // 0 - 0 is +0, which a division distinguishes from -0.
      if (x->is_real(0) && (y->range.lo > 0 || y->range.hi < 0)) return b.neg(y);
      return y->op == Op::Neg ? b.add(x, y->operand(0)) : nullptr;
    case Op::Mul: return fold_product(b, x, y, tolerance);
    case Op::Div:
      return y->is_constant() && is_power_of_two(y->real) ? b.mul(x, b.real(1 / y->real), tolerance)
                                                          : nullptr;
    case Op::Neg: return x->op == Op::Neg ? x->operand(0) : nullptr;
    case Op::Abs: return x->op == Op::Neg ? b.apply(Op::Abs, {x->operand(0)}) : nullptr;
    case Op::Floor: return x->op == Op::ToReal ? x : nullptr;
    case Op::Scale:
      if (x->is_real(0)) return x;
      return x->range.lo > 0 || x->range.hi < 0 || y->range.finite() ? b.mul(x, y, tolerance) : nullptr;
    default: return nullptr;
  }
}

Value fold_comparison(Builder& b, Op op, Value x, Value y) {
  const Range& p = x->range;
  const Range& q = y->range;
  const bool ordered = !p.maybe_nan && !q.maybe_nan;
  switch (op) {
    case Op::Eq:
    case Op::Ne:
      if (p.hi < q.lo || q.hi < p.lo) return b.boolean(op == Op::Ne);
      if (ordered && (x == y || (p.lo == p.hi && q.lo == q.hi))) return b.boolean(op == Op::Eq);
      // Folds a comparison of a Bool that was converted to 0 or 1.
      if (x->op == Op::Select && x->operand(1)->is_constant() && x->operand(2)->is_constant() &&
          y->is_constant()) {
        return b.select(x->operand(0), b.apply(op, {x->operand(1), y}), b.apply(op, {x->operand(2), y}));
      }
      return nullptr;
    case Op::Lt:
      if (x == y || (p.lo >= q.hi)) return b.boolean(false);
      return ordered && p.hi < q.lo ? b.boolean(true) : nullptr;
    default:
      if (p.lo > q.hi) return b.boolean(false);
      return ordered && (x == y || p.hi <= q.lo) ? b.boolean(true) : nullptr;
  }
}

Value fold_negation(Builder& b, Value x) {
  if (x->is_constant()) return b.boolean(x->integer == 0);
  switch (x->op) {
    case Op::Not: return x->operand(0);
    case Op::Eq: return b.ne(x->operand(0), x->operand(1));
    case Op::Ne: return b.eq(x->operand(0), x->operand(1));
    case Op::Lt:
    case Op::Le:
      if (x->operand(0)->range.maybe_nan || x->operand(1)->range.maybe_nan) return nullptr;
      return b.apply(x->op == Op::Lt ? Op::Le : Op::Lt, {x->operand(1), x->operand(0)});
    default: return nullptr;
  }
}

Value fold_select(Builder& b, Value condition, Value x, Value y) {
  if (condition->is_constant()) return condition->integer != 0 ? x : y;
  if (x == y) return x;
  if (condition->op == Op::Not) return b.select(condition->operand(0), y, x);
  if (x->op == Op::Select && x->operand(0) == condition) return b.select(condition, x->operand(1), y);
  if (y->op == Op::Select && y->operand(0) == condition) return b.select(condition, x, y->operand(2));
  if (x->type != Type::Bool) return nullptr;
  if (x->is_constant())
    return x->integer != 0 ? b.create_or(condition, y) : b.create_and(b.create_not(condition), y);
  if (y->is_constant())
    return y->integer != 0 ? b.create_or(b.create_not(condition), x) : b.create_and(condition, x);
  return nullptr;
}

/// Drops the (variable, partial) pairs that contribute nothing to the derivative.
Value fold_derived(std::vector<Value>& operands) {
  std::size_t kept_count = 1;
  for (std::size_t k = 1; k < operands.size(); k += 2) {
    if (operands[k]->is_constant() || operands[k]->op == Op::ToReal || operands[k + 1]->is_real(0)) continue;
    operands[kept_count++] = operands[k];
    operands[kept_count++] = operands[k + 1];
  }
  operands.resize(kept_count);
  return kept_count == 1 && operands[0]->is_constant() ? operands[0] : nullptr;
}

}  // namespace

Value fold(Builder& b, Op op, std::vector<Value>& operands, Tolerance tolerance) {
  if (op == Op::Derived) return fold_derived(operands);
  if (op == Op::Select) return fold_select(b, operands[0], operands[1], operands[2]);
  if (op == Op::Not) return fold_negation(b, operands[0]);

  const auto rank = [](Value v) { return std::pair(v->is_constant(), v->number); };
  if (get_traits(op).is_commutative && rank(operands[0]) > rank(operands[1]))
    std::swap(operands[0], operands[1]);
  Value x = operands.front();
  Value y = operands.back();

  if (op == Op::And || op == Op::Or) {
    if (y->is_constant()) return (y->integer != 0) == (op == Op::And) ? x : y;
    return x == y ? x : nullptr;
  }
  if (x->is_constant() && y->is_constant() && op != Op::Scale) {
    return x->type == Type::Real ? evaluate_reals(b, op, x->real, y->real)
                                 : evaluate_integers(b, op, x->integer, y->integer);
  }
  if (get_traits(op).is_comparison) return fold_comparison(b, op, x, y);
  return x->type == Type::Real ? fold_reals(b, op, x, y, tolerance) : fold_integers(b, op, x, y);
}

Value fold_primitive(Builder& builder, const abi::Primitive& primitive, const std::vector<Value>& operands) {
  if (!std::ranges::all_of(operands, &Inst::is_constant)) return nullptr;
  std::vector<double> arguments(std::from_range, std::views::transform(operands, &Inst::real));
  return builder.real(abi::call_primitive(primitive.address, primitive.arity, arguments.data(), 1));
}

}  // namespace ppc::ir
