// Making, copying and walking expressions.
#pragma once
#include <utility>

#include "compiler/frontend/ast.h"

namespace ppc::frontend {

template <typename Node>
[[nodiscard]] ast::ExprPtr make_expr(Node node, const SourceSpan& span, ast::Type type = {}) {
  return std::make_unique<ast::Expr>(ast::Expr{std::move(node), span, std::move(type)});
}

template <typename Node, typename Tree>
[[nodiscard]] bool is(const Tree& tree) {
  return std::holds_alternative<Node>(tree.node);
}

/// The expressions directly inside this one, from left to right.
[[nodiscard]] std::vector<const ast::Expr*> children(const ast::Expr& expr);

/// Returns whether the built-in function `name` reads only the sizes of its argument.
[[nodiscard]] inline bool is_shape_function(std::string_view name) {
  return name == "size" || name == "num_elements" || name == "dims" || name == "rows" || name == "cols";
}

[[nodiscard]] bool reads(const ast::Expr& expr, const ast::Variable& variable);

[[nodiscard]] ast::ExprPtr clone(const ast::Expr& expr);
/// A null pointer gives a null pointer.
[[nodiscard]] ast::ExprPtr clone(const ast::ExprPtr& expr);

}  // namespace ppc::frontend
