#include "compiler/derive/observations.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::fail;

const Call* match_density(const Expr& expr) {
  const Call* call = match_suffix(expr, {"_lpdf", "_lpmf"});
  return call != nullptr && call->function != nullptr ? call : nullptr;
}

const Expr& get_variate(const Expr& call) { return *std::get<Call>(call.node).arguments.front(); }

/// Returns the first cumulative function if `expr` is one, or is `log_diff_exp` of two.
const Expr* find_truncated_mass(const Expr& expr) {
  if (match_cumulative(expr) != nullptr) return &expr;
  const Call* difference = match_builtin_call(expr, {"log_diff_exp"});
  const auto is_cumulative = [](const ExprPtr& argument) { return match_cumulative(*argument) != nullptr; };
  return difference != nullptr && std::ranges::all_of(difference->arguments, is_cumulative)
             ? difference->arguments.front().get()
             : nullptr;
}

[[noreturn]] void fail_bare_term(const Expr& term, std::string_view reason) {
  fail(term.span, fmt::format("cannot tell whether this term is prior or likelihood, since {}", reason),
       "write it as `x ~ name(...)`, where `x` is the data or the parameter that it scores; a function "
       "`name_lpdf` or `name_lpmf` of your own can hold the formula");
}

class Classifier {
 public:
  Classifier(const Program& program, const Dataflow& dataflow) : dataflow_(dataflow) {
    for (const Block* block : {&program.data, &program.parameters}) {
      for (const Stmt& statement : block->statements) {
        for (const Input input : get_inputs(statement)) {
          dataflow.trace(input, [&](const Expr& expr, Use, const Definition*) {
            if (expr.type == frontend::kInt && get_variable(expr) != nullptr)
              sizes_.insert(get_variable(expr));
            return true;
          });
        }
      }
    }
  }

  Factorization classify(const Block& block) && {
    for_each_statement(block, [&](const Stmt& statement, const Controls& controls) {
      if (frontend::is<Tilde>(statement) || frontend::is<Increment>(statement))
        classify_statement(statement, controls);
    });
    for (const auto& [term, controls] : bare_terms_) {
      const auto is_in_same_loop = [&](const Observation* o) { return share_loop(controls, o->controls); };
      if (std::ranges::any_of(result_.observations, is_in_same_loop))
        fail_bare_term(*term, "it has no density and is in a loop over observations");
    }
    return std::move(result_);
  }

 private:
  enum class Role { Constant, Data, Parameter };

  /// What a term reads, directly or through variables.
  struct Contents {
    struct Density {
      const Expr* call;
      const Definition* definition;
    };
    std::vector<Density> observed;
    std::vector<const Expr*> prior_variates;
    const Variable* data_value = nullptr;  ///< These two are read outside the densities.
    const Variable* data_selector = nullptr;
  };

  /// Throws `Error` if the variate of `call` is computed from both data and parameters.
  [[nodiscard]] Role get_role(const Expr& call) const {
    const Variable* parameter = nullptr;
    const Variable* data = nullptr;
    bool reads_data = false;
    dataflow_.trace({&get_variate(call), Use::Value}, [&](const Expr& expr, Use use, const Definition*) {
      const Variable* variable = use == Use::Value ? get_variable(expr) : nullptr;
      if (variable == nullptr) return use == Use::Value;
      if (variable->origin == Origin::Parameter) parameter = variable;
      if (variable->origin == Origin::Data && !sizes_.contains(variable)) data = variable;
      reads_data |= variable->origin == Origin::Data || variable->origin == Origin::TransformedData;
      return true;
    });
    if (parameter != nullptr && data != nullptr) {
      fail(
          get_variate(call).span,
          fmt::format("cannot tell whether this variate is observed, since it is computed from both the data "
                      "`{}` and the parameter `{}`",
                      data->name, parameter->name),
          "make the variate data alone or parameters alone: `y ~ normal(mu, sigma)` in place of "
          "`y - mu ~ normal(0, sigma)`");
    }
    return parameter != nullptr ? Role::Parameter : reads_data ? Role::Data : Role::Constant;
  }

  [[nodiscard]] Contents get_contents(const Expr& term, const Controls& controls) const {
    Contents contents;
    const auto visit = [&](const Expr& expr, Use use, const Definition* definition) {
      if (match_density(expr) != nullptr || match_cumulative(expr) != nullptr) {
        if (!dataflow_.depends_on_parameters(expr)) return false;
        const Role role = get_role(expr);
        if (role == Role::Parameter) {
          contents.prior_variates.push_back(&get_variate(expr));
        } else if (role == Role::Data || match_density(expr) != nullptr) {
          contents.observed.push_back({&expr, definition});
        }
        return false;
      }
      if (match_builtin_call(expr, {"target"}) != nullptr) fail_bare_term(term, "it reads `target()`");
      const Variable* variable = get_variable(expr);
      if (variable != nullptr && variable->origin == Origin::Data) {
        if (use == Use::Value) contents.data_value = variable;
        if (use == Use::Selector && !sizes_.contains(variable)) contents.data_selector = variable;
      }
      return true;
    };
    dataflow_.trace({&term, Use::Value}, visit);
    for (const Input input : get_control_inputs(controls)) dataflow_.trace(input, visit);
    return contents;
  }

  /// Returns the variate of a term that combines `densities`. Throws `Error` unless each execution scores
  /// one.
  [[nodiscard]] const Expr& get_common_variate(const Expr& term, std::span<const Contents::Density> densities,
                                               const Controls& controls) const {
    const Expr* common = nullptr;
    for (const auto& [call, definition] : densities) {
      if (get_role(*call) == Role::Constant) continue;
      const Expr& variate = get_variate(*call);
      const auto varies_within_term = [&](const Expr& expr) {
        const Variable* variable = get_variable(expr);
        if (variable == nullptr || definition == nullptr) return false;
        return std::ranges::any_of(dataflow_.get_definitions(*variable), [&](const Definition& other) {
          return std::ranges::any_of(definition->controls, [&](const Stmt* loop) {
            return is_loop(*loop) && !std::ranges::contains(controls, loop) &&
                   (other.statement == loop || std::ranges::contains(other.controls, loop));
          });
        });
      };
      if ((common != nullptr && !are_equal(*common, variate)) ||
          find_expression(variate, varies_within_term) != nullptr) {
        fail(term.span,
             fmt::format("this term combines the densities of several observations, such as `{}`",
                         variate.span.text()),
             "add each observation's density to the target in a statement of its own; if they are not "
             "independent, define a function `name_lpdf` for all of them and write `y ~ name(...)`");
      }
      common = &variate;
    }
    return common != nullptr ? *common : get_variate(*densities.front().call);
  }

  void split_terms(Term term, std::vector<Term>& terms) const {
    const auto descend = [&](const ExprPtr& part, bool negates, const Expr* weight = nullptr) {
      Term inner{part.get(), term.is_negated != negates, term.weights};
      if (weight != nullptr) inner.weights.push_back(weight);
      split_terms(std::move(inner), terms);
    };
    const auto* unary = std::get_if<Unary>(&term.expr->node);
    const auto* binary = std::get_if<Binary>(&term.expr->node);
    const auto has_probability = [](const ExprPtr& part) {
      return find_expression(*part, [](const Expr& expr) {
               return match_density(expr) != nullptr || match_cumulative(expr) != nullptr;
             }) != nullptr;
    };
    if (term.expr->type != frontend::kReal) return terms.push_back(std::move(term));
    if (unary != nullptr && unary->op == UnaryOp::Minus) return descend(unary->operand, true);
    if (binary != nullptr && (binary->op == BinaryOp::Add || binary->op == BinaryOp::Subtract)) {
      descend(binary->left, false);
      return descend(binary->right, binary->op == BinaryOp::Subtract);
    }
    if (binary != nullptr && binary->op == BinaryOp::Multiply) {
      if (has_probability(binary->right) && !dataflow_.depends_on_parameters(*binary->left))
        return descend(binary->right, false, binary->left.get());
      if (has_probability(binary->left) && !dataflow_.depends_on_parameters(*binary->right))
        return descend(binary->left, false, binary->right.get());
    }
    terms.push_back(std::move(term));
  }

  /// Terms of one statement with equal variates, or with a literal variate, score one observation together.
  void add_observation(Observation next, std::vector<Observation>& observations) const {
    const auto is_literal = [](const Expr* variate) {
      return frontend::children(*variate).empty() && get_variable(*variate) == nullptr;
    };
    for (Observation& earlier : observations) {
      if (!is_literal(earlier.variate) && !is_literal(next.variate) &&
          !are_equal(*earlier.variate, *next.variate))
        continue;
      if (is_literal(earlier.variate)) earlier.variate = next.variate;
      earlier.is_plain = false;
      earlier.terms.append_range(next.terms);
      return;
    }
    observations.push_back(std::move(next));
  }

  /// Returns the variate of `term` if it is an observation, and null if it is in the prior.
  const Expr* classify_density(const Term& term) {
    const Expr& variate = get_variate(*term.expr);
    const Role role = get_role(*term.expr);
    if (role == Role::Parameter) result_.prior_variates.push_back(&variate);
    if (role == Role::Constant && match_suffix(*term.expr, {"_lpmf"}) == nullptr) {
      fail(variate.span, "cannot tell whether this constant is an observation or part of the prior",
           "make an observed value a variable of the data; for a prior, put the parameter left of `~`");
    }
    if (role != Role::Parameter && term.is_negated) fail_bare_term(*term.expr, "it is subtracted");
    return role == Role::Parameter ? nullptr : &variate;
  }

  const Expr* classify_formula(const Term& term, const Controls& controls, bool& is_bare) {
    const Contents contents = get_contents(*term.expr, controls);
    if (!contents.observed.empty()) {
      if (!contents.prior_variates.empty())
        fail_bare_term(*term.expr, "it has densities of data and of parameters");
      return &get_common_variate(*term.expr, contents.observed, controls);
    }
    is_bare = contents.prior_variates.empty();
    const Variable* data =
        contents.data_value != nullptr || !is_bare ? contents.data_value : contents.data_selector;
    if (data != nullptr)
      fail_bare_term(*term.expr, fmt::format("it reads the data `{}` outside any density", data->name));
    result_.prior_variates.append_range(contents.prior_variates);
    if (is_bare) {
      result_.prior_formulas.push_back(term.expr);
      bare_terms_.emplace_back(term.expr, controls);
    }
    return nullptr;
  }

  void classify_statement(const Stmt& statement, const Controls& controls) {
    std::vector<Term> terms;
    split_terms({get_inputs(statement).front().expr}, terms);
    Factorization::Statement& result = result_.statements[&statement];
    const bool has_density =
        std::ranges::any_of(terms, [](const Term& t) { return match_density(*t.expr) != nullptr; });
    // A truncation or a constant belongs to the term before it, or else to the first.
    std::vector<Term> leading;
    std::vector<Term>* group = &leading;
    const Expr* bare_term = nullptr;
    for (const Term& term : terms) {
      const Expr& expr = *term.expr;
      const Expr* mass = find_truncated_mass(expr);
      const bool is_density = match_density(expr) != nullptr;
      const bool is_constant = !dataflow_.depends_on_parameters(expr);
      const bool is_truncation = mass != nullptr && (has_density || term.is_negated);
      if (is_density ? is_constant && get_role(expr) == Role::Constant : is_constant || is_truncation) {
        group->push_back(term);
        continue;
      }
      bool is_bare = false;
      const bool is_plain = is_density || mass == &expr;
      const Expr* variate = is_plain ? classify_density(term) : classify_formula(term, controls, is_bare);
      if (is_bare) bare_term = &expr;
      if (variate != nullptr) {
        add_observation({&statement, controls, variate, is_plain, {term}}, result.observations);
        group = &result.observations.back().terms;
      } else {
        group = &result.prior_terms;
        group->push_back(term);
      }
      group->append_range(std::exchange(leading, {}));
    }
    for (const Term& term : leading) {
      if (dataflow_.depends_on_parameters(*term.expr)) {
        fail(term.expr->span, "cannot tell which density this term truncates",
             "subtract it from that density in one statement, or write `T[lower, upper]` after a `~`");
      }
      result_.constants.push_back(term.expr);
    }
    if (bare_term != nullptr && !result.observations.empty())
      fail_bare_term(*bare_term, "it has no density and is added to that of an observation");
    for (const Observation& observation : result.observations) result_.observations.push_back(&observation);
  }

  const Dataflow& dataflow_;
  VariableSet sizes_;  ///< The ints that size or bound the data and the parameters.
  std::vector<std::pair<const Expr*, Controls>> bare_terms_;
  Factorization result_;
};

}  // namespace

const Call* match_cumulative(const Expr& expr) { return match_suffix(expr, {"_lcdf", "_lccdf"}); }

Factorization factorize(const Program& program, const Block& block, const Dataflow& dataflow) {
  return Classifier(program, dataflow).classify(block);
}

}  // namespace ppc::derive
