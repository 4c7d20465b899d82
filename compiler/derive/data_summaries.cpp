#include "compiler/derive/data_summaries.h"

#include <algorithm>

#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"
#include "compiler/tree/dataflow.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;

/// Returns whether `expr` is a container that spans the rows of its variable, as `x` and `X[, k]` do.
bool spans_rows(const Expr& expr) {
  const auto* indexed = std::get_if<Indexed>(&strip_promotion(expr).node);
  return expr.type.rank() > 0 && match_builtin_call(expr, {"row", "segment"}) == nullptr &&
         (indexed == nullptr ||
          (indexed->indices[0].kind == Index::Kind::Range && !indexed->indices[0].first));
}

bool is_summary_call(const Expr& expr, std::unordered_set<const Function*>& visited) {
  const auto* call = std::get_if<Call>(&expr.node);
  if (call == nullptr ||
      std::ranges::none_of(call->arguments, [](const ExprPtr& e) { return spans_rows(*e); }))
    return false;
  if (call->function == nullptr || call->function->in_library) {
    return match_builtin_call(expr, {"mean", "sd", "variance", "min", "max", "sum", "quantile", "qr_Q",
                                     "qr_R", "qr_thin_Q", "qr_thin_R"}) != nullptr;
  }
  if (!call->function->body || !visited.insert(call->function).second) return false;
  bool found = false;
  for_each_statement(*call->function->body, [&](const Stmt& statement, const Controls&) {
    found = found ||
            find_expression(statement, [&](const Expr& e) { return is_summary_call(e, visited); }) != nullptr;
  });
  return found;
}

/// Returns whether `definition` adds to a real in a loop.
bool is_accumulation(const Definition& definition) {
  const auto* assignment = std::get_if<Assignment>(&definition.statement->node);
  return assignment != nullptr && assignment->op == BinaryOp::Add &&
         definition.variable->type == frontend::kReal &&
         definition.variable->origin == Origin::TransformedData &&
         std::ranges::any_of(definition.controls, [](const Stmt* control) { return is_loop(*control); });
}

}  // namespace

std::vector<DataSummary> find_data_summaries(const Program& program) {
  const Dataflow dataflow({&program.transformed_data, &program.parameters, &program.transformed_parameters,
                           &program.generated_quantities});
  VariableSet data;
  for (const Stmt& statement : program.data.statements) {
    const Variable& variable = *std::get<Declaration>(statement.node).variable;
    if (variable.type.rank() > 0) data.insert(&variable);
  }
  data = dataflow.find_dependents(std::move(data));

  std::vector<DataSummary> summaries;
  VariableSet reported;
  const auto visit = [&](const Expr& expr, Use use, const Definition* definition) {
    // A statistic that is itself generated describes the new rows, as intended.
    if (use != Use::Value || definition == nullptr ||
        definition->variable->origin == Origin::GeneratedQuantity)
      return use == Use::Value;
    std::unordered_set<const Function*> visited;
    if (reported.contains(definition->variable) ||
        !(is_accumulation(*definition) || is_summary_call(expr, visited)) ||
        find_read({&expr, Use::Value}, data) == nullptr || dataflow.depends_on_parameters(expr)) {
      return true;
    }
    reported.insert(definition->variable);
    summaries.push_back({expr.span, definition->variable});
    return true;
  };
  for_each_statement(program.generated_quantities, [&](const Stmt& statement, const Controls&) {
    for (const Input input : get_inputs(statement)) dataflow.trace(input, visit);
  });
  return summaries;
}

}  // namespace ppc::derive
