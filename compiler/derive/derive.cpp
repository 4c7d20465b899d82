#include "compiler/derive/derive.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/derive/absent_outcomes.h"
#include "compiler/derive/log_likelihood.h"
#include "compiler/derive/replicates.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/tree/domains.h"
#include "compiler/tree/inline_calls.h"
#include "support/stack.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::fail;

Program copy_program(const Program& original) {
  Program program;
  for (const auto& file : original.files) program.files.push_back(std::make_unique<SourceFile>(*file));
  Copier copier;
  for (const auto block :
       {&Program::data, &Program::transformed_data, &Program::parameters, &Program::transformed_parameters,
        &Program::model, &Program::generated_quantities}) {
    program.*block = copier.copy(original.*block);
  }
  return program;
}

/// Returns the variable if `variate` is its name, with indices that read no parameters.
const Variable* get_indexed_variable(const Expr& variate, const Dataflow& dataflow) {
  if (!frontend::is<Indexed>(variate)) return get_variable(variate);
  const std::vector<const Expr*> parts = frontend::children(variate);
  const auto varies = [&](const Expr* index) { return dataflow.depends_on_parameters(*index); };
  return std::any_of(parts.begin() + 1, parts.end(), varies) ? nullptr
                                                             : get_indexed_variable(*parts.front(), dataflow);
}

void find_improper_parameters(const Context& context, const Factorization& called, DerivedProgram& derived) {
  VariableSet constrained;
  VariableSet constrained_by_element;
  VariableSet unconditional;  // These are the whole variate of a statement that always runs.
  for (const Stmt& statement : context.model.statements) {
    const Call* density = context.factorization.statements.contains(&statement)
                              ? match_suffix(*get_inputs(statement).front().expr, {"_lpdf"})
                              : nullptr;
    if (density != nullptr) unconditional.insert(get_variable(*density->arguments.front()));
  }
  for (const Factorization* factorization : {&context.factorization, &called}) {
    std::vector<const Expr*> formulas = factorization->prior_formulas;
    for (const Expr* variate : factorization->prior_variates) {
      const Variable* variable = get_indexed_variable(*variate, context.dataflow);
      const bool is_direct =
          factorization != &called && variable != nullptr && variable->origin == Origin::Parameter;
      is_direct ? void(constrained_by_element.insert(variable)) : formulas.push_back(variate);
    }
    for (const Expr* formula : formulas) {
      context.dataflow.trace({formula, Use::Value}, [&](const Expr& expr, Use use, const Definition*) {
        if (use == Use::Value) constrained.insert(get_variable(expr));
        return true;
      });
    }
  }
  for (const Stmt& statement : context.program.parameters.statements) {
    const auto& [variable, type, initial] = std::get<Declaration>(statement.node);
    if (constrained.contains(variable.get()) || unconditional.contains(variable.get()) ||
        has_bounded_support(*type))
      continue;
    if (!constrained_by_element.contains(variable.get())) {
      derived.improper_parameters.push_back(variable.get());
    } else if (type->base != Base::Tuple && type->constraint <= Constraint::OffsetMultiplier) {
      // Under another constraint, the priors of some elements may confine the rest.
      derived.partly_constrained_parameters.push_back(variable.get());
    }
  }
}

/// Returns a model block that fails, for a model that lacks outcomes and so can only predict.
Block make_failing_model(const Context& context, const VariableSet& absent) {
  const Variable& first = **std::ranges::min_element(absent, {}, &Variable::name);
  Block block;
  block.statements.push_back(context.rewriter.build(
      fmt::format(
          R"(fatal_error("{} is missing from the data, so the model can predict but cannot be fitted");)",
          first.name),
      first.span));
  return block;
}

DerivedProgram derive_on_this_stack(const Program& original, const Derivation& derivation,
                                    const std::set<std::string>& given_names) {
  DerivedProgram derived{copy_program(original)};
  Program& program = derived.program;
  if (derivation.omit_generated) program.generated_quantities = {};
  // `dataflow` points to these statements, which must not move when the count and its loop are appended.
  program.transformed_data.statements.reserve(program.transformed_data.statements.size() + 2);
  const InlinedModel inlined = inline_target_calls(program);
  const Dataflow dataflow({&program.transformed_data, &program.parameters, &program.transformed_parameters,
                           &inlined.model, &inlined.called_bodies});
  const Factorization factorization = factorize(program, inlined.model, dataflow);
  const Factorization called = factorize(program, inlined.called_bodies, dataflow);
  if (inlined.opaque_call != nullptr || !called.observations.empty()) {
    fail(called.observations.empty() ? inlined.opaque_call->span
                                     : called.observations.front()->statement->span,
         "cannot reach the observations in this `_lp` function",
         "call it as a statement of the model block, without recursion and with no `return` before its end");
  }
  if (factorization.observations.empty()) {
    throw Error(DiagnosticCode::Program, "the model has no observations",
                "an observation is data left of `~`, or the variate of a density in `target +=`");
  }

  Rewriter rewriter(original);
  const Context context{program, inlined.model, dataflow, factorization, rewriter};
  const bool needs_outcomes = derivation.log_lik || derivation.hold_out;
  const VariableSet absent = needs_outcomes ? VariableSet() : find_absent_outcomes(context, given_names);
  const VariableSet unknown = find_unknown_data(program, absent);
  if (needs_outcomes) add_observation_count(context);
  if (derivation.log_lik) add_log_likelihood(context);
  if (derivation.replicate) add_replicates(context, unknown);
  if (derivation.prior) {
    find_improper_parameters(context, called, derived);
    program.model = rewriter.copy_model(inlined.model, factorization, Rewriter::Kept::Prior,
                                        [](const Observation&) { return std::string(); });
  } else if (derivation.hold_out) {
    program.model = make_hold_out_model(context);
  } else if (!absent.empty()) {
    program.model = make_failing_model(context, absent);
  }
  if (!absent.empty()) remove_unknown_data(program, unknown);
  return derived;
}

}  // namespace

void Context::require_unused_name(const std::string& name) const {
  for (const Block* block : {&program.data, &program.transformed_data, &program.parameters,
                             &program.transformed_parameters, &program.generated_quantities}) {
    for (const Stmt& statement : block->statements) {
      const auto* declaration = std::get_if<Declaration>(&statement.node);
      if (declaration == nullptr || declaration->variable->name != name) continue;
      fail(declaration->variable->span,
           fmt::format("cannot derive `{}`, since the program declares that name", name),
           "remove or rename this variable, or use it in place of the derived one");
    }
  }
}

DerivedProgram derive_program(const Program& original, const Derivation& derivation,
                              const std::set<std::string>& given_names) {
  return abi::call_on_new_stack(frontend::kStackBytes,
                                [&] { return derive_on_this_stack(original, derivation, given_names); });
}

}  // namespace ppc::derive
