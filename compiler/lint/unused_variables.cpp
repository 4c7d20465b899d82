#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/lint/linter.h"
#include "compiler/tree/domains.h"

namespace ppc::lint {
namespace {

using namespace ast;
using namespace tree;

/// Returns the variables whose values generated quantities read, other than as the variate of a density.
VariableSet find_generation_sources(const Linter& linter) {
  VariableSet sources;
  std::unordered_set<const Expr*> variates;
  for_each_statement(linter.program.generated_quantities, [&](const Stmt& statement, const Controls&) {
    for (const Input input : get_inputs(statement)) {
      linter.dataflow.trace(input, [&](const Expr& expr, Use use, const Definition*) {
        if (const Call* call = match_suffix(expr, {"_lpdf", "_lpmf"}))
          variates.insert(call->arguments.front().get());
        if (variates.contains(&expr)) return false;
        return use == Use::Shape || get_variable(expr) == nullptr ||
               sources.insert(get_variable(expr)).second;
      });
    }
  });
  return sources;
}

}  // namespace

void check_unused_parameters(Linter& linter) {
  const VariableSet generation_sources = find_generation_sources(linter);
  for (const Declaration* declaration : lower::declarations(linter.program.parameters)) {
    const Variable& parameter = *declaration->variable;
    if (linter.target_sources.contains(&parameter) || linter.count_elements(parameter) == 0) continue;
    // A bounded parameter has a uniform prior, which may be all that is meant.
    const bool is_bounded = has_bounded_support(*declaration->type);
    if (is_bounded && (generation_sources.contains(&parameter) || linter.target_sources.empty())) continue;
    linter.warn(
        parameter.span,
        fmt::format("the parameter `{}` is in no statement that adds to the target, so its posterior is {}",
                    parameter.name, is_bounded ? "uniform" : "improper"),
        "remove it, or use it in the model");
  }
}

void check_missing_likelihood(Linter& linter) {
  const auto scores_data = [&](const Density& density) {
    bool found = !linter.dataflow.depends_on_parameters(density.get_variate());
    linter.dataflow.trace({&density.get_variate(), Use::Value},
                          [&](const Expr& expr, Use use, const Definition*) {
                            found |= use == Use::Value && get_variable(expr) != nullptr &&
                                     get_variable(expr)->origin == Origin::Data;
                            return use == Use::Value;
                          });
    return found;
  };
  if (linter.program.parameters.statements.empty() || linter.inlined.opaque_call != nullptr ||
      std::ranges::any_of(linter.densities, scores_data) ||
      std::ranges::any_of(linter.formula_sources, [](const Variable* v) {
        return v->origin == Origin::Data && !v->type.is_scalar();
      })) {
    return;
  }
  const VariableSet generation_sources = find_generation_sources(linter);
  std::vector<std::string> names;
  SourceSpan span;
  for (const Declaration* declaration : lower::declarations(linter.program.data)) {
    const Variable& variable = *declaration->variable;
    if (variable.type.is_scalar() || linter.count_elements(variable) == 0 ||
        linter.target_sources.contains(&variable) || generation_sources.contains(&variable)) {
      continue;
    }
    names.push_back("`" + variable.name + "`");
    span = variable.span;
  }
  if (names.empty()) return;
  linter.warn(
      span,
      fmt::format("no statement scores any data, so the draws come from the prior; the model never uses {}",
                  fmt::join(names, ", ")),
      "add the likelihood, with the outcome left of `~`");
}

}  // namespace ppc::lint
