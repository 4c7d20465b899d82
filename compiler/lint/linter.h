// The state that the checks share, and the checks, with one source file for each heading.
#pragma once
#include <optional>
#include <set>

#include "compiler/lint/lint.h"
#include "compiler/tree/dataflow.h"
#include "compiler/tree/inline_calls.h"

namespace ppc::lint {

/// A call of a density that is a summand of a statement that adds to the target.
struct Density {
  const ast::Call* call;
  const ast::Stmt* statement;
  tree::Controls controls;

  [[nodiscard]] const ast::Expr& get_variate() const { return *call->arguments.front(); }
};

class Linter {
 public:
  Linter(const ast::Program& program, const BoundData& data);

  /// Visits the statements of transformed parameters and of the model, with calls inlined.
  void for_each_model_statement(const tree::StatementVisitor& visit) const;
  /// Returns the value of a scalar expression of literals and scalar data, if it is known.
  [[nodiscard]] std::optional<double> evaluate_constant(const ast::Expr& expr) const;
  /// Returns the number of elements of a top-level variable without tuples, if the data are known.
  [[nodiscard]] std::optional<std::int64_t> count_elements(const ast::Variable& variable) const;
  /// Returns the declaration of a parameter without tuples if `expr` is a view of one, and otherwise null.
  [[nodiscard]] const ast::Declaration* find_viewed_parameter(const ast::Expr& expr) const;
  /// Returns the variables whose values `expr` reads, directly or through others.
  [[nodiscard]] tree::VariableSet find_sources(const ast::Expr& expr) const;

  /// Records a warning, unless one with the same message is recorded.
  void warn(const SourceSpan& span, const std::string& message, const std::string& help);

  const ast::Program& program;
  const BoundData& data;
  const tree::InlinedModel inlined;
  const tree::Dataflow dataflow;
  std::vector<Density> densities;
  std::vector<const ast::Expr*> formulas;  ///< The other summands, Jacobians included.
  tree::VariableSet target_sources;        ///< All that the log density reads.
  tree::VariableSet formula_sources;
  std::vector<Diagnostic> warnings;

 private:
  void add_sources(const ast::Expr& expr, tree::VariableSet& sources) const;
  void add_summands(const ast::Expr& expr, const ast::Stmt& statement, const tree::Controls& controls);
  [[nodiscard]] const lower::Field* find_field(const ast::Variable& variable) const;

  std::unordered_map<const ast::Variable*, const ast::Declaration*> parameters_;
  std::unordered_map<std::string_view, const lower::Field*> fields_;
  std::set<std::string> messages_;
};

// bounds.cpp

/// An argument of a density is a constant outside its domain, or a parameter that is declared beyond it.
void check_argument_domains(Linter& linter);
/// A parameter is declared beyond the support of its prior.
void check_prior_supports(Linter& linter);

// jacobians.cpp

void check_jacobians(Linter& linter);

// unassigned_reads.cpp

void check_unassigned_reads(Linter& linter);

// unused_variables.cpp

void check_unused_parameters(Linter& linter);
/// The model scores no data, and some are never used.
void check_missing_likelihood(Linter& linter);

// outcome_counts.cpp

/// Elements of an outcome are scored several times, or not at all.
void check_outcome_counts(Linter& linter);

}  // namespace ppc::lint
