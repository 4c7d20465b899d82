#include <fmt/core.h>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

/// Returns the library function that implements `op` on these operands, or null if it is elementwise.
const char* get_library_function(BinaryOp op, const Type& left, const Type& right) {
  switch (op) {
    case BinaryOp::Power:
    case BinaryOp::ElementPower: return "pow";
    case BinaryOp::LeftDivide: return "mdivide_left";
    case BinaryOp::Multiply: return left.is_scalar() || right.is_scalar() ? nullptr : "multiply";
    case BinaryOp::Divide: return right == kMatrix && !left.is_scalar() ? "mdivide_right" : nullptr;
    default: return nullptr;
  }
}

bool is_arithmetic(BinaryOp op) {
  using enum BinaryOp;
  return op == Add || op == Subtract || op == Multiply || op == Divide || op == ElementMultiply ||
         op == ElementDivide;
}

std::optional<Type> elementwise_type(BinaryOp op, const Type& left, const Type& right) {
  if (left == kInt && right == kInt) return kInt;
  if (op == BinaryOp::IntDivide || op == BinaryOp::Modulo) return std::nullopt;
  if (left.is_scalar() && right.is_scalar()) return is_arithmetic(op) ? kReal : kInt;
  if (!is_arithmetic(op)) return std::nullopt;
  if (is_algebraic(left) && (right.is_scalar() || (right == left && op != BinaryOp::Divide))) return left;
  if (is_algebraic(right) && left.is_scalar()) return right;
  return std::nullopt;
}

std::string describe_mismatch(BinaryOp op, const std::string& left, const std::string& right) {
  switch (op) {
    case BinaryOp::Add: return fmt::format("cannot add {} and {}", left, right);
    case BinaryOp::Subtract: return fmt::format("cannot subtract {} from {}", right, left);
    case BinaryOp::Multiply: return fmt::format("cannot multiply {} by {}", left, right);
    case BinaryOp::Divide: return fmt::format("cannot divide {} by {}", left, right);
    case BinaryOp::LeftDivide:
      return fmt::format("`\\` needs a matrix, then a vector or matrix, but has {} and {}", left, right);
    case BinaryOp::ElementMultiply:
      return fmt::format("cannot multiply {} by {} element by element", left, right);
    case BinaryOp::ElementDivide:
      return fmt::format("cannot divide {} by {} element by element", left, right);
    case BinaryOp::Power:
    case BinaryOp::ElementPower: return fmt::format("cannot raise {} to the power of {}", left, right);
    case BinaryOp::IntDivide:
    case BinaryOp::Modulo: return fmt::format("this operator needs two ints, but has {} and {}", left, right);
    default: return fmt::format("cannot compare {} with {}", left, right);
  }
}

std::string suggest_operator(BinaryOp op, const Expr& left, const Expr& right) {
  const std::string_view a = left.span.text();
  const std::string_view b = right.span.text();
  const bool same_vectors = left.type == right.type && is_algebraic(left.type);
  if (op == BinaryOp::Multiply && same_vectors) {
    return fmt::format(
        "write `{0} .* {1}` to multiply element by element, or `dot_product({0}, {1})` for a single number",
        a, b);
  }
  if (op == BinaryOp::Divide && same_vectors)
    return fmt::format("write `{} ./ {}` to divide element by element", a, b);
  if (op == BinaryOp::Modulo && left.type.is_scalar() && right.type.is_scalar())
    return fmt::format("write `fmod({}, {})` for reals", a, b);
  if (!is_arithmetic(op)) return {};
  for (const Expr* operand : {&left, &right}) {
    if (operand->type.array_rank == 1 && operand->type.rank() == 1) {
      return fmt::format("arrays have no arithmetic: write `to_vector({})`", operand->span.text());
    }
  }
  return transposed(left.type) == right.type ? "transpose one of them with `'`" : "";
}

[[noreturn]] void fail_on_operands(const Binary& binary, const SourceSpan& span) {
  fail(span, describe_mismatch(binary.op, describe(binary.left->type), describe(binary.right->type)),
       suggest_operator(binary.op, *binary.left, *binary.right));
}

}  // namespace

void check_unary(Expr& expr, Scope& scope) {
  auto& unary = std::get<Unary>(expr.node);
  if (unary.op == UnaryOp::Not) require_condition(unary.operand, scope);
  const Type& type = unary.operand->type;
  const auto require = [&](bool fits, std::string_view action) {
    if (!fits) fail(expr.span, fmt::format("cannot {} {}", action, describe(type)));
  };
  switch (unary.op) {
    case UnaryOp::Minus: require(is_numeric(type), "negate"); break;
    case UnaryOp::Plus: require(is_numeric(type) && type.array_rank == 0, "apply `+` to"); break;
    case UnaryOp::Not: break;
    case UnaryOp::Transpose: require(is_algebraic(type), "transpose"); break;
  }
  expr.type = unary.op == UnaryOp::Transpose ? *transposed(type) : type;
}

void check_binary(Expr& expr, Scope& scope) {
  auto& binary = std::get<Binary>(expr.node);
  if (binary.op == BinaryOp::And || binary.op == BinaryOp::Or) {
    require_condition(binary.left, scope);
    require_condition(binary.right, scope);
  }
  const Type left = binary.left->type;
  const Type right = binary.right->type;
  if (const char* name = get_library_function(binary.op, left, right)) {
    const std::optional<Match> match = best_match(scope.library_overloads(name), {left, right});
    if (!match) fail_on_operands(binary, expr.span);
    if (binary.op == BinaryOp::Power && left == kMatrix && right.is_scalar()) {
      scope.warn(expr.span, "`^` raises each element of a matrix to the power",
                 "write `.^` if you mean that, or `matrix_power` for a product of matrices");
    }
    Call call{name};
    call.arguments.push_back(std::move(binary.left));
    call.arguments.push_back(std::move(binary.right));
    expr.node = std::move(call);
    apply_match(expr, *match, scope);
    return;
  }

  const std::optional<Type> type = elementwise_type(binary.op, left, right);
  if (!type) fail_on_operands(binary, expr.span);
  expr.type = *type;
  if (left != kInt || right != kInt) {
    promote(binary.left, as_real(left));
    promote(binary.right, as_real(right));
  } else if (binary.op == BinaryOp::Divide || binary.op == BinaryOp::ElementDivide) {
    binary.op = BinaryOp::IntDivide;
    scope.warn(expr.span, "dividing two ints drops the remainder",
               "write `%/%` if you mean that, or make one side a real, as in `1.0 * a / b`");
  }
}

}  // namespace ppc::frontend
