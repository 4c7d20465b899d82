// Traversals of a checked syntax tree.
#pragma once
#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::tree {

/// The `if` statements and loops around a statement, outermost first.
using Controls = std::vector<const ast::Stmt*>;
using StatementVisitor = std::function<void(const ast::Stmt&, const Controls&)>;

/// How an expression contributes to the expression or statement that contains it.
enum class Use {
  Value,     ///< Its numbers flow into the result.
  Selector,  ///< It is part of an index, a size or a condition.
  Shape,     ///< Only its sizes are read.
};

struct Input {
  const ast::Expr* expr;
  Use use;
};

[[nodiscard]] bool is_loop(const ast::Stmt& statement);
/// Returns whether some loop is in both lists.
[[nodiscard]] bool share_loop(const Controls& first, const Controls& second);
[[nodiscard]] std::vector<const ast::Stmt*> get_substatements(const ast::Stmt& statement);
/// Returns the expressions that `statement` itself evaluates. Of an assignment's target, only the indices are
/// inputs, and the variable has the use `Shape`.
[[nodiscard]] std::vector<Input> get_inputs(const ast::Stmt& statement);
/// Returns the variables that an assignment writes, and nothing for other statements.
[[nodiscard]] std::vector<const ast::Variable*> get_assigned_variables(const ast::Stmt& statement);

/// Visits every statement at any depth, in program order.
void for_each_statement(const ast::Stmt& statement, const StatementVisitor& visit);
void for_each_statement(const ast::Block& block, const StatementVisitor& visit);

/// Visits `input` and, wherever `visit` returns true, its subexpressions.
void for_each_use(Input input, const std::function<bool(const ast::Expr&, Use)>& visit);
/// Returns the first subexpression, including `expr`, that satisfies `predicate`, or null.
const ast::Expr* find_expression(const ast::Expr& expr,
                                 const std::function<bool(const ast::Expr&)>& predicate);
/// Searches the inputs of `statement`, but not those of its substatements.
const ast::Expr* find_expression(const ast::Stmt& statement,
                                 const std::function<bool(const ast::Expr&)>& predicate);

[[nodiscard]] const ast::Expr& strip_promotion(const ast::Expr& expr);
/// Returns the variable if `expr` is its name, and otherwise null.
[[nodiscard]] const ast::Variable* get_variable(const ast::Expr& expr);
/// Returns the variable of which `expr` only selects, reorders or promotes elements, and otherwise null.
[[nodiscard]] const ast::Variable* get_viewed_variable(const ast::Expr& expr);
/// Returns the call if `expr` calls a built-in function with one of `names`, and otherwise null.
[[nodiscard]] const ast::Call* match_builtin_call(const ast::Expr& expr,
                                                  std::initializer_list<std::string_view> names);
/// Returns the call if `expr` calls a function whose name has one of `suffixes`, and otherwise null.
[[nodiscard]] const ast::Call* match_suffix(const ast::Expr& expr,
                                            std::initializer_list<std::string_view> suffixes);
/// Returns whether the two expressions have the same structure, variables and literals.
[[nodiscard]] bool are_equal(const ast::Expr& first, const ast::Expr& second);

/// Returns the top-level declaration of `variable`, or null if it is local.
[[nodiscard]] const ast::Declaration* find_declaration(const ast::Program& program,
                                                       const ast::Variable& variable);

}  // namespace ppc::tree
