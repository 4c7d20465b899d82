#include "compiler/derive/log_likelihood.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/derive/derive.h"
#include "compiler/derive/element_loop.h"
#include "compiler/derive/prune.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::fail;

const Tilde* get_truncated_tilde(const Observation& observation) {
  const auto* tilde = std::get_if<Tilde>(&observation.statement->node);
  return tilde != nullptr && (tilde->lower || tilde->upper) ? tilde : nullptr;
}

/// Returns the share of one element in a constant or a truncation that follows a vectorized density.
std::string format_term_share(const Expr& term, ElementLoop& loop, Rewriter& rewriter) {
  if (const Call* cumulative = match_cumulative(term)) {
    const ElementCall call = loop.add_call(term);
    if (call.is_sliced)
      return call.format(cumulative->name.ends_with("_lcdf") ? "_lcdf" : "_lccdf", call.arguments.front());
  }
  for_each_use({&term, Use::Value}, [&](const Expr& expr, Use use) {
    if (use == Use::Value && !expr.type.is_scalar()) {
      fail(term.span, "cannot divide this term among the observations of the vectorized density",
           "write a loop that adds the terms of one observation at a time");
    }
    return use == Use::Value && !frontend::is<Indexed>(expr);
  });
  return rewriter.quote(term) + " / size__";
}

/// The code that scores one observation.
struct Score {
  std::string text;
  bool is_statement;  ///< If true, `text` adds to the target, and otherwise it is an expression.
};

Score format_score(const Observation& observation, ElementLoop& loop, Rewriter& rewriter) {
  const Expr& first = *observation.terms.front().expr;
  const ElementCall call = observation.is_plain ? loop.add_call(first) : ElementCall{};
  if (const Tilde* tilde = get_truncated_tilde(observation)) {
    const auto quote_bound = [&](const ExprPtr& bound) { return bound ? rewriter.quote(*bound) : ""; };
    return {fmt::format("{} ~ {}({}) T[{}, {}];", call.arguments.front(), call.distribution,
                        call.format_parameters(), quote_bound(tilde->lower), quote_bound(tilde->upper)),
            true};
  }
  std::string sum;
  for (const Term& term : observation.terms) {
    std::string value;
    if (!loop.is_vectorized()) {
      value = rewriter.quote(*term.expr);
      if (!term.expr->type.is_scalar()) value = fmt::format("sum({})", value);
    } else if (term.expr == &first) {
      const std::string& name = std::get<Call>(first.node).name;
      value = call.format(name.substr(name.rfind('_')), call.arguments.front());
    } else {
      value = format_term_share(*term.expr, loop, rewriter);
    }
    sum += (sum.empty() ? "" : " + ") + rewriter.format_term(term, value);
  }
  return {sum, false};
}

/// Returns a copy of the model block that runs `format_body` for each observation, whose index is
/// `element__`.
Block copy_with_positions(const Context& context, Rewriter::Kept kept,
                          const std::function<std::string(const Score&)>& format_body) {
  Rewriter& rewriter = context.rewriter;
  const SourceSpan& span = context.factorization.observations.front()->statement->span;
  Block block;
  const frontend::Scope::Nested nested(rewriter.scope);
  rewriter.add_declaration(block, Origin::Local, "int position__ = 0;", span);
  Block copy =
      rewriter.copy_model(context.model, context.factorization, kept, [&](const Observation& observation) {
        ElementLoop loop(rewriter);
        const std::string body = format_body(format_score(observation, loop, rewriter));
        if (!loop.is_vectorized()) return "position__ += 1; int element__ = position__;" + body;
        return fmt::format(
            "int start__ = position__; {} position__ += size__;",
            loop.format_loop(fmt::format("int element__ = start__ + {}; {}", ElementLoop::kIndex, body)));
      });
  block.statements.push_back({std::move(copy), span});
  return block;
}

const If* match_parameter_branch(const Stmt& statement, const Dataflow& dataflow) {
  const auto* branch = std::get_if<If>(&statement.node);
  return branch != nullptr && dataflow.depends_on_parameters(*branch->condition) ? branch : nullptr;
}

[[noreturn]] void fail_varying_observations(const SourceSpan& span) {
  fail(span, "the observations must be the same in every draw, but this depends on parameters",
       "score each observation exactly once, and let the parameters choose only its density");
}

/// Returns the variates in `statement`. Throws `Error` unless both branches of a condition on parameters
/// agree.
std::vector<const Expr*> collect_variates(const Stmt& statement, const Context& context) {
  std::vector<const Expr*> variates;
  const auto found = context.factorization.statements.find(&statement);
  if (found != context.factorization.statements.end()) {
    for (const Observation& observation : found->second.observations) variates.push_back(observation.variate);
  } else if (const If* branch = match_parameter_branch(statement, context.dataflow)) {
    variates = collect_variates(*branch->then, context);
    if (!std::ranges::equal(
            variates,
            branch->otherwise ? collect_variates(*branch->otherwise, context) : std::vector<const Expr*>(),
            [](const Expr* a, const Expr* b) { return are_equal(*a, *b); })) {
      fail_varying_observations(branch->condition->span);
    }
  } else {
    for (const Stmt* inner : get_substatements(statement))
      variates.append_range(collect_variates(*inner, context));
  }
  return variates;
}

void require_fixed_observations(const Context& context) {
  for (const Stmt& statement : context.model.statements) std::ignore = collect_variates(statement, context);
  for (const Observation* observation : context.factorization.observations) {
    Controls loops = observation->controls;
    std::erase_if(loops, [](const Stmt* control) { return !is_loop(*control); });
    std::vector<Input> inputs = get_control_inputs(loops);
    inputs.push_back({observation->variate, Use::Value});
    for (const Input input : inputs) {
      if (input.use != Use::Shape && context.dataflow.depends_on_parameters(*input.expr))
        fail_varying_observations(input.expr->span);
    }
  }
}

/// Fails if a statement apart from an observation's own holds a part of its log likelihood.
void require_whole_observations(const Context& context) {
  const auto& observations = context.factorization.observations;
  VariableSet outcomes;
  for (const Observation* observation : observations) {
    context.dataflow.trace({observation->variate, Use::Value},
                           [&](const Expr& expr, Use use, const Definition*) {
                             if (use == Use::Value && get_variable(expr) != nullptr)
                               outcomes.insert(get_variable(expr));
                             return use == Use::Value;
                           });
  }
  const auto fail_separate_term = [](const Expr& term) {
    fail(term.span, "cannot tell which observation's log likelihood this term belongs to",
         "add it to that observation's density, in one `target +=`");
  };
  for (const Expr* constant : context.factorization.constants) {
    if (find_read({constant, Use::Value}, outcomes) != nullptr) fail_separate_term(*constant);
  }
  const auto is_literal = [](const Observation* o) { return frontend::is<IntLiteral>(*o->variate); };
  for (const Observation* literal : observations) {
    const auto is_beside = [&](const Observation* other) {
      return !is_literal(other) && share_loop(other->controls, literal->controls);
    };
    if (is_literal(literal) && !literal->controls.empty() && frontend::is<Tilde>(*literal->statement) &&
        std::ranges::any_of(observations, is_beside)) {
      fail_separate_term(*literal->terms.front().expr);
    }
  }
}

}  // namespace

void add_observation_count(const Context& context) {
  Program& program = context.program;
  for (const Stmt& statement : program.parameters.statements) {
    const Variable& parameter = *std::get<Declaration>(statement.node).variable;
    if (!frontend::contains(parameter.type, Base::Int)) continue;
    fail(parameter.span,
         fmt::format(
             "cannot derive the pointwise log likelihood with the integer parameter `{}`, since it must be "
             "the marginal of each independent group",
             parameter.name),
         "compute that marginal in generated quantities, as `log_lik`");
  }
  require_fixed_observations(context);
  require_whole_observations(context);

  Rewriter& rewriter = context.rewriter;
  const SourceSpan& span = context.factorization.observations.front()->statement->span;
  rewriter.add_declaration(program.transformed_data, Origin::TransformedData, "int observation_count__ = 0;",
                           span);
  // Sizes may be read from the parameters, so local variables without values stand in for them.
  Block counter;
  for (const Block* block : {&program.parameters, &program.transformed_parameters}) {
    for (const Stmt& statement : block->statements) {
      if (!frontend::is<Declaration>(statement)) continue;
      auto& local =
          std::get<Declaration>(counter.statements.emplace_back(rewriter.copier.copy(statement)).node);
      local.variable->origin = Origin::Local;
      local.initial.reset();
      remove_constraints(*local.type);
    }
  }
  rewriter.copier.replace_statement = [&](const Stmt& statement) -> std::optional<Stmt> {
    const If* branch = match_parameter_branch(statement, context.dataflow);
    if (branch == nullptr) return std::nullopt;
    return collect_variates(statement, context).empty() ? Stmt{Block{}, span}
                                                        : rewriter.copier.copy(*branch->then);
  };
  Block copy = rewriter.copy_model(context.model, context.factorization, Rewriter::Kept::Inputs,
                                   [&](const Observation& observation) {
                                     ElementLoop loop(rewriter);
                                     if (observation.is_plain)
                                       std::ignore = loop.add_call(*observation.terms.front().expr);
                                     return fmt::format("observation_count__ += {};", loop.format_size());
                                   });
  counter.statements.push_back({std::move(copy), span});
  remove_unused_statements(counter, TargetCalls::RemoveIfUnused);
  program.transformed_data.statements.push_back({std::move(counter), span});
}

void add_log_likelihood(const Context& context) {
  context.require_unused_name("log_lik");
  Block& generated = context.program.generated_quantities;
  const SourceSpan& span = context.factorization.observations.front()->statement->span;
  context.rewriter.add_declaration(generated, Origin::GeneratedQuantity,
                                   "vector[observation_count__] log_lik;", span);
  Block block = copy_with_positions(context, Rewriter::Kept::Inputs, [](const Score& score) {
    // The first call only resets the target.
    return fmt::format(
        fmt::runtime(score.is_statement ? "{0} = take_target(); {1} {0} = take_target();" : "{0} = {1};"),
        "log_lik[element__]", score.text);
  });
  generated.statements.push_back({std::move(block), span});
}

Block make_hold_out_model(const Context& context) {
  const SourceSpan& span = context.factorization.observations.front()->statement->span;
  context.rewriter.add_declaration(context.program.data, Origin::Data,
                                   fmt::format("int {};", kHeldOutSizeName), span);
  context.rewriter.add_declaration(context.program.data, Origin::Data,
                                   fmt::format("array[{}] int {};", kHeldOutSizeName, kHeldOutName), span);
  return copy_with_positions(context, Rewriter::Kept::Prior, [](const Score& score) {
    return fmt::format("if ({}[element__] == 0) {}", kHeldOutName,
                       score.is_statement ? score.text : "target += " + score.text + ";");
  });
}

}  // namespace ppc::derive
