// Splits the terms of a model's log density into the prior and the observations.
#pragma once
#include <map>

#include "compiler/tree/dataflow.h"

namespace ppc::derive {

/// A summand of a statement that adds to the target: `expr` times `weights`, which read no parameters.
struct Term {
  const ast::Expr* expr;
  bool is_negated = false;
  std::vector<const ast::Expr*> weights{};
};

/// The terms of one statement that score one variate, which is data.
struct Observation {
  const ast::Stmt* statement;
  tree::Controls controls;
  const ast::Expr* variate;
  /// If true, the first term is a density of `variate`, or its cumulative function if it is censored. The
  /// others are cumulative functions, which truncate it, and constants. If false, the terms are a mixture or
  /// the like, and only their sum has a meaning.
  bool is_plain;
  std::vector<Term> terms;
};

struct Factorization {
  /// Has an entry for each `~` and `target +=`.
  struct Statement {
    std::vector<Term> prior_terms;
    std::vector<Observation> observations;
  };

  std::map<const ast::Stmt*, Statement> statements;
  std::vector<const Observation*> observations;  ///< In program order.
  std::vector<const ast::Expr*> constants;       ///< Terms that read no parameters and belong to no density.
  std::vector<const ast::Expr*> prior_variates;
  std::vector<const ast::Expr*> prior_formulas;  ///< The terms of the prior that have no density.
};

/// Classifies the statements of `block`, which `dataflow` must cover together with the blocks of `program`.
/// Throws `Error` at the first term that is neither clearly in the prior nor clearly an observation.
[[nodiscard]] Factorization factorize(const ast::Program& program, const ast::Block& block,
                                      const tree::Dataflow& dataflow);

/// Returns the call if `expr` is an `_lcdf` or an `_lccdf`, and otherwise null.
[[nodiscard]] const ast::Call* match_cumulative(const ast::Expr& expr);

}  // namespace ppc::derive
