#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"
#include "compiler/lint/linter.h"

namespace ppc::lint {
namespace {

using namespace ast;
using namespace tree;

/// Returns whether the operation at the top of `expr` is known to be nonlinear in the parameters.
bool is_nonlinear(const Expr& expr, const Dataflow& dataflow) {
  const std::vector<const Expr*> operands = frontend::children(expr);
  const auto varies = [&](const Expr* operand) { return dataflow.depends_on_parameters(*operand); };
  if (const auto* binary = std::get_if<Binary>(&expr.node)) {
    if (binary->op == BinaryOp::Divide || binary->op == BinaryOp::ElementDivide) return varies(operands[1]);
    const bool multiplies = binary->op == BinaryOp::Multiply || binary->op == BinaryOp::ElementMultiply;
    return multiplies && std::ranges::all_of(operands, varies);
  }
  if (match_builtin_call(expr, {"multiply", "dot_product", "diag_pre_multiply", "diag_post_multiply",
                                "quad_form_diag"}) != nullptr)
    return std::ranges::all_of(operands, varies);
  const auto* call = std::get_if<Call>(&expr.node);
  if (call == nullptr || call->function == nullptr || std::ranges::none_of(operands, varies)) return false;
  if (match_builtin_call(expr, {"abs", "add", "subtract", "minus", "plus", "fma"}) != nullptr) return false;
  return call->function->broadcast == Function::Broadcast::Elementwise ||
         match_builtin_call(expr, {"softmax", "inverse", "inverse_spd", "cholesky_decompose", "tcrossprod",
                                   "crossprod", "multiply_lower_tri_self_transpose", "prod", "dot_self"}) !=
             nullptr;
}

}  // namespace

void check_jacobians(Linter& linter) {
  // The parameters that a formula may adjust, or that have a prior of their own.
  VariableSet settled = linter.formula_sources;
  for (const Density& density : linter.densities) {
    if (linter.find_viewed_parameter(density.get_variate()) != nullptr)
      settled.insert(get_viewed_variable(density.get_variate()));
  }
  for (const Density& density : linter.densities) {
    const Expr& variate = density.get_variate();
    if (!density.call->name.ends_with("_lpdf") || !linter.dataflow.depends_on_parameters(variate)) continue;
    bool has_nonlinearity = false;
    bool reads_rows = false;
    const Variable* parameter = nullptr;
    linter.dataflow.trace({&variate, Use::Value}, [&](const Expr& expr, Use use, const Definition*) {
      if (use != Use::Value) return false;
      has_nonlinearity = has_nonlinearity || is_nonlinear(expr, linter.dataflow);
      const Variable* variable = get_variable(expr);
      if (variable == nullptr) return true;
      reads_rows |= variable->origin == Origin::Data && !variable->type.is_scalar();
      if (parameter == nullptr && variable->origin == Origin::Parameter && !settled.contains(variable))
        parameter = variable;
      return true;
    });
    // A variate that reads rows of data is a residual, whose Jacobian is taken with respect to those data.
    if (!has_nonlinearity || reads_rows || parameter == nullptr) continue;
    linter.warn(
        variate.span,
        fmt::format(
            "`{}` is a nonlinear function of the parameter `{}`, and no Jacobian is added, so it does not "
            "have this distribution",
            variate.span.text(), parameter->name),
        fmt::format(
            "make it the parameter and compute `{}` from it, or add the log of its absolute derivative "
            "with `target +=`",
            parameter->name));
  }
}

}  // namespace ppc::lint
