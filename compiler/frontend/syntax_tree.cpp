#include "compiler/frontend/syntax_tree.h"

#include <algorithm>

namespace ppc::frontend {
namespace {

using namespace ast;

std::vector<ExprPtr> clone_all(const std::vector<ExprPtr>& exprs) {
  std::vector<ExprPtr> copies;
  copies.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) copies.push_back(clone(expr));
  return copies;
}

template <std::copyable Leaf>
Leaf copy(const Leaf& leaf) {
  return leaf;
}
Unary copy(const Unary& node) { return {node.op, clone(node.operand)}; }
Binary copy(const Binary& node) { return {node.op, clone(node.left), clone(node.right)}; }
Conditional copy(const Conditional& node) {
  return {clone(node.condition), clone(node.then), clone(node.otherwise)};
}
Call copy(const Call& node) {
  return {node.name, clone_all(node.arguments), node.has_bar, node.unnormalized, node.function};
}
Indexed copy(const Indexed& node) {
  Indexed result{clone(node.base)};
  for (const Index& index : node.indices)
    result.indices.push_back({index.kind, clone(index.first), clone(index.last)});
  return result;
}
TupleField copy(const TupleField& node) { return {clone(node.base), node.field}; }
Aggregate copy(const Aggregate& node) { return {node.kind, clone_all(node.elements)}; }
Promote copy(const Promote& node) { return {clone(node.operand)}; }

}  // namespace

std::vector<const Expr*> children(const Expr& expr) {
  std::vector<const Expr*> result;
  const auto add = [&](const auto&... parts) { ((parts ? result.push_back(parts.get()) : void()), ...); };
  if (const auto* node = std::get_if<Unary>(&expr.node)) add(node->operand);
  if (const auto* node = std::get_if<Promote>(&expr.node)) add(node->operand);
  if (const auto* node = std::get_if<TupleField>(&expr.node)) add(node->base);
  if (const auto* node = std::get_if<Binary>(&expr.node)) add(node->left, node->right);
  if (const auto* node = std::get_if<Conditional>(&expr.node))
    add(node->condition, node->then, node->otherwise);
  if (const auto* node = std::get_if<Call>(&expr.node)) std::ranges::for_each(node->arguments, add);
  if (const auto* node = std::get_if<Aggregate>(&expr.node)) std::ranges::for_each(node->elements, add);
  if (const auto* node = std::get_if<Indexed>(&expr.node)) {
    add(node->base);
    for (const Index& index : node->indices) add(index.first, index.last);
  }
  return result;
}

bool reads(const Expr& expr, const Variable& variable) {
  if (const auto* name = std::get_if<Name>(&expr.node)) return name->variable == &variable;
  return std::ranges::any_of(children(expr), [&](const Expr* child) { return reads(*child, variable); });
}

ExprPtr clone(const Expr& expr) {
  return std::visit([&](const auto& node) { return make_expr(copy(node), expr.span, expr.type); }, expr.node);
}

ExprPtr clone(const ExprPtr& expr) { return expr ? clone(*expr) : nullptr; }

}  // namespace ppc::frontend
