#include "compiler/lint/linter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "compiler/frontend/limits.h"
#include "compiler/frontend/syntax_tree.h"
#include "support/stack.h"

namespace ppc::lint {

using namespace ast;
using namespace tree;

Linter::Linter(const Program& program, const BoundData& data)
    : program(program),
      data(data),
      inlined(inline_target_calls(program)),
      dataflow({&program.transformed_data, &program.parameters, &program.transformed_parameters,
                &inlined.model, &inlined.called_bodies}) {
  for (const Declaration* declaration : lower::declarations(program.parameters)) {
    if (declaration->type->base != Base::Tuple) parameters_[declaration->variable.get()] = declaration;
  }
  if (data.storage != nullptr) {
    for (const lower::Field& field : data.storage->fields()) fields_[field.name] = &field;
  }
  std::vector<Input> inputs;
  std::unordered_set<const Stmt*> seen_controls;
  for_each_model_statement([&](const Stmt& statement, const Controls& controls) {
    const bool adds = frontend::is<Tilde>(statement) || frontend::is<Increment>(statement);
    if (adds) add_summands(*get_inputs(statement).front().expr, statement, controls);
    const Expr* effect = find_expression(
        statement, [](const Expr& expr) { return match_suffix(expr, {"_lp", "_jacobian"}) != nullptr; });
    if (effect != nullptr && match_suffix(*effect, {"_jacobian"}) != nullptr) formulas.push_back(effect);
    if (!adds && effect == nullptr) return;
    inputs.append_range(get_inputs(statement));
    for (const Stmt* control : controls) {
      if (seen_controls.insert(control).second) inputs.append_range(get_control_inputs(Controls{control}));
    }
  });
  for (const Stmt& statement : program.parameters.statements) {
    for (const Input input : get_inputs(statement)) {
      if (dataflow.depends_on_parameters(*input.expr))
        inputs.push_back(input);  // A bound enters the Jacobian.
    }
  }
  for (const Input input : inputs) {
    if (input.use != Use::Shape) add_sources(*input.expr, target_sources);
  }
  for (const Expr* formula : formulas) add_sources(*formula, formula_sources);
}

void Linter::add_sources(const Expr& expr, VariableSet& sources) const {
  dataflow.trace({&expr, Use::Value}, [&](const Expr& part, Use use, const Definition*) {
    return use == Use::Shape || get_variable(part) == nullptr || sources.insert(get_variable(part)).second;
  });
}

void Linter::add_summands(const Expr& expr, const Stmt& statement, const Controls& controls) {
  const auto* binary = std::get_if<Binary>(&expr.node);
  const Call* call = match_suffix(expr, {"_lpdf", "_lpmf"});
  if (binary != nullptr && (binary->op == BinaryOp::Add || binary->op == BinaryOp::Subtract)) {
    add_summands(*binary->left, statement, controls);
    binary->op == BinaryOp::Add ? add_summands(*binary->right, statement, controls)
                                : formulas.push_back(binary->right.get());
  } else if (call != nullptr && call->function != nullptr) {
    densities.push_back({call, &statement, controls});
  } else {
    formulas.push_back(&expr);
  }
}

void Linter::for_each_model_statement(const StatementVisitor& visit) const {
  for (const Block* block : {&program.transformed_parameters, &inlined.model, &inlined.called_bodies})
    for_each_statement(*block, visit);
}

const lower::Field* Linter::find_field(const Variable& variable) const {
  const auto found = fields_.find(variable.name);
  return found != fields_.end() && variable.origin <= Origin::GeneratedQuantity ? found->second : nullptr;
}

std::optional<std::int64_t> Linter::count_elements(const Variable& variable) const {
  const lower::Field* field = find_field(variable);
  if (field == nullptr) return std::nullopt;
  return std::ranges::fold_left(data.storage->shape(*field), std::int64_t{1}, std::multiplies());
}

std::optional<double> Linter::evaluate_constant(const Expr& promoted) const {
  const Expr& expr = strip_promotion(promoted);
  if (!expr.type.is_scalar()) return std::nullopt;
  if (const auto* literal = std::get_if<IntLiteral>(&expr.node)) return static_cast<double>(literal->value);
  if (const auto* literal = std::get_if<RealLiteral>(&expr.node)) return literal->value;
  if (const Variable* variable = get_variable(expr)) {
    const lower::Field* field = find_field(*variable);
    if (field == nullptr || !field->elements) return std::nullopt;
    return expr.type.base == Base::Int ? static_cast<double>(*field->elements->integers())
                                       : *field->elements->reals();
  }
  std::vector<double> operands;
  for (const Expr* child : frontend::children(expr)) {
    const std::optional<double> operand = evaluate_constant(*child);
    if (!operand) return std::nullopt;
    operands.push_back(*operand);
  }
  if (match_builtin_call(expr, {"pi"}) != nullptr) return std::numbers::pi;
  if (match_builtin_call(expr, {"pow"}) != nullptr) return std::pow(operands[0], operands[1]);
  if (const auto* unary = std::get_if<Unary>(&expr.node); unary != nullptr && unary->op == UnaryOp::Minus)
    return -operands[0];
  const auto* binary = std::get_if<Binary>(&expr.node);
  if (binary == nullptr) return std::nullopt;
  switch (binary->op) {
    case BinaryOp::Add: return operands[0] + operands[1];
    case BinaryOp::Subtract: return operands[0] - operands[1];
    case BinaryOp::Multiply: return operands[0] * operands[1];
    case BinaryOp::Divide: return operands[0] / operands[1];
    default: return std::nullopt;
  }
}

const Declaration* Linter::find_viewed_parameter(const Expr& expr) const {
  const auto found = parameters_.find(get_viewed_variable(expr));
  return found == parameters_.end() || count_elements(*found->first) == 0 ? nullptr : found->second;
}

VariableSet Linter::find_sources(const Expr& expr) const {
  VariableSet sources;
  add_sources(expr, sources);
  return sources;
}

void Linter::warn(const SourceSpan& span, const std::string& message, const std::string& help) {
  if (warnings.size() < frontend::kMaxWarningCount && messages_.insert(message).second)
    warnings.push_back(make_diagnostic(Severity::Warning, DiagnosticCode::Program, span, message, help));
}

std::vector<Diagnostic> find_warnings(const Program& program, const BoundData& data) {
  return abi::call_on_new_stack(frontend::kStackBytes, [&] {
    Linter linter(program, data);
    for (const auto check :
         {check_argument_domains, check_prior_supports, check_jacobians, check_unassigned_reads,
          check_unused_parameters, check_missing_likelihood, check_outcome_counts}) {
      check(linter);
    }
    std::ranges::stable_sort(linter.warnings, {}, [](const Diagnostic& warning) {
      return std::tie(warning.span.file, warning.span.line, warning.span.column);
    });
    return std::move(linter.warnings);
  });
}

}  // namespace ppc::lint
