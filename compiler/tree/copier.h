#pragma once
#include <functional>
#include <optional>
#include <unordered_map>

#include "compiler/frontend/ast.h"

namespace ppc::tree {

/// Makes deep copies of parts of a syntax tree. A copied declaration gets a new variable, to which later
/// copies refer. Other variables, and all functions, stay those of the original.
struct Copier {
  /// Each hook may be empty. It returns the replacement of a node, or nothing to have the node copied.
  std::function<std::optional<ast::Stmt>(const ast::Stmt&)> replace_statement{};
  std::function<ast::ExprPtr(const ast::Expr&)> replace_expression{};
  std::optional<SourceSpan> span{};  ///< If set, the span of every node that is not replaced.
  std::unordered_map<const ast::Variable*, const ast::Variable*> variables{};

  /// A null pointer gives a null pointer.
  [[nodiscard]] ast::ExprPtr copy(const ast::ExprPtr& expr) const;
  [[nodiscard]] ast::ExprPtr copy(const ast::Expr& expr) const;
  [[nodiscard]] ast::SizedType copy(const ast::SizedType& type) const;
  [[nodiscard]] ast::Stmt copy(const ast::Stmt& statement);
  [[nodiscard]] ast::Block copy(const ast::Block& block);
};

/// Removes the bounds and other constraints from `type` and from its fields.
void remove_constraints(ast::SizedType& type);

}  // namespace ppc::tree
