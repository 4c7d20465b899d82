#pragma once
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "compiler/tree/walk.h"

namespace ppc::tree {

using VariableSet = std::unordered_set<const ast::Variable*>;

/// A statement that gives a value to a variable or to a part of one.
struct Definition {
  const ast::Variable* variable;
  const ast::Stmt* statement;
  Controls controls;
  std::vector<Input> inputs;  ///< Including the conditions that decide whether the statement runs.
};

/// Returns the expressions that decide how often the bodies of `controls` run. Those of a loop include the
/// conditions of its `break` and `continue` statements.
[[nodiscard]] std::vector<Input> get_control_inputs(std::span<const ast::Stmt* const> controls);

/// Which variables are computed from which. It ignores the order of statements and the indices of elements.
class Dataflow {
 public:
  /// The blocks must outlive this object, and must not change.
  explicit Dataflow(std::initializer_list<const ast::Block*> blocks);

  /// A transformed parameter counts as a parameter, and so does `target()`.
  [[nodiscard]] bool depends_on_parameters(const ast::Expr& expr) const;
  /// Returns `variables` and all that are computed from their values.
  [[nodiscard]] VariableSet find_dependents(VariableSet variables) const;
  [[nodiscard]] std::span<const Definition> get_definitions(const ast::Variable& variable) const;

  /// The last argument is the definition that contains the expression, or null in the traced input itself.
  using Visitor = std::function<bool(const ast::Expr&, Use, const Definition*)>;
  /// Like `for_each_use`, but continues from each variable whose values are read into its definitions.
  void trace(Input input, const Visitor& visit) const;

 private:
  std::unordered_map<const ast::Variable*, std::vector<Definition>> definitions_;
  std::unordered_map<const ast::Variable*, VariableSet> readers_;
  VariableSet parameter_dependents_;
};

/// Returns the first name in `input` that reads the values of one of `variables`, or null.
[[nodiscard]] const ast::Expr* find_read(Input input, const VariableSet& variables);

}  // namespace ppc::tree
