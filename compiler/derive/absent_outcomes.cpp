#include "compiler/derive/absent_outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "compiler/derive/prune.h"
#include "compiler/frontend/syntax_tree.h"

namespace ppc::derive {

using namespace ast;
using namespace tree;

VariableSet find_absent_outcomes(const Context& context, const std::set<std::string>& given_names) {
  VariableSet absent;
  for (const Observation* observation : context.factorization.observations) {
    context.dataflow.trace({observation->variate, Use::Value},
                           [&](const Expr& expr, Use use, const Definition*) {
                             const Variable* variable = get_variable(expr);
                             if (use == Use::Value && variable != nullptr &&
                                 variable->origin == Origin::Data && !given_names.contains(variable->name)) {
                               absent.insert(variable);
                             }
                             return use == Use::Value;
                           });
  }
  // A size may be deduced from other data.
  for (const Stmt& statement : context.program.data.statements) {
    for (const Input input : get_inputs(statement)) {
      while (const Expr* read = find_read(input, absent)) absent.erase(get_variable(*read));
    }
  }
  return absent;
}

VariableSet find_unknown_data(const Program& program, const VariableSet& absent) {
  return Dataflow({&program.transformed_data}).find_dependents(absent);
}

void remove_unknown_data(Program& program, const VariableSet& unknown) {
  const auto find_unknown_read = [&](const Stmt& statement) -> const Expr* {
    for (const Input input : get_inputs(statement)) {
      if (const Expr* read = find_read(input, unknown)) return read;
    }
    return nullptr;
  };
  const auto is_unknown = [&](const Variable* variable) { return unknown.contains(variable); };

  std::vector<Stmt> moved;
  for (Stmt& statement : std::exchange(program.data.statements, {})) {
    Variable& variable = *std::get<Declaration>(statement.node).variable;
    if (is_unknown(&variable)) variable.origin = Origin::TransformedData;
    (is_unknown(&variable) ? moved : program.data.statements).push_back(std::move(statement));
  }
  program.transformed_data.statements.insert_range(program.transformed_data.statements.begin(),
                                                   moved | std::views::as_rvalue);
  remove_statements_if(program.transformed_data, [&](Stmt& statement) {
    auto* declaration = std::get_if<Declaration>(&statement.node);
    if (declaration == nullptr) {
      return find_unknown_read(statement) != nullptr ||
             std::ranges::any_of(get_assigned_variables(statement), is_unknown);
    }
    if (is_unknown(declaration->variable.get())) {
      declaration->initial.reset();
      remove_constraints(*declaration->type);
    }
    return false;
  });

  for (const Block* block : {&program.transformed_data, &program.parameters, &program.transformed_parameters,
                             &program.model, &program.generated_quantities}) {
    for_each_statement(*block, [&](const Stmt& statement, const Controls&) {
      const Expr* read = find_unknown_read(statement);
      if (read == nullptr) return;
      throw_error_at(DiagnosticCode::Data, read->span,
                     fmt::format("`{}` is read here, but the outcome is missing from the data",
                                 get_variable(*read)->name),
                     "give the outcome, or remove this use of it");
    });
  }
}

}  // namespace ppc::derive
