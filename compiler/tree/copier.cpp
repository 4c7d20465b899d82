#include "compiler/tree/copier.h"

#include "compiler/frontend/syntax_tree.h"

namespace ppc::tree {
namespace {

using namespace ast;

void apply_replacements(const Copier& copier, Expr& expr) {
  if (const ExprPtr replacement = copier.replace_expression ? copier.replace_expression(expr) : nullptr) {
    expr = std::move(*replacement);
    return;
  }
  expr.span = copier.span.value_or(expr.span);
  if (auto* name = std::get_if<Name>(&expr.node)) {
    if (const auto found = copier.variables.find(name->variable); found != copier.variables.end())
      name->variable = found->second;
  }
  for (const Expr* child : frontend::children(expr)) apply_replacements(copier, const_cast<Expr&>(*child));
}

/// Copies each kind of statement. Braced initializers run in order, so a variable is mapped before its uses.
struct NodeCopier {
  Copier& copier;

  [[nodiscard]] ExprPtr copy(const ExprPtr& expr) const { return copier.copy(expr); }
  [[nodiscard]] StmtPtr copy(const StmtPtr& statement) const {
    return statement ? std::make_unique<Stmt>(copier.copy(*statement)) : nullptr;
  }
  [[nodiscard]] std::unique_ptr<Variable> copy(const std::unique_ptr<Variable>& variable) const {
    auto result = std::make_unique<Variable>(*variable);
    result->span = copier.span.value_or(result->span);
    copier.variables[variable.get()] = result.get();
    return result;
  }

  Declaration operator()(const Declaration& n) const {
    return {copy(n.variable), std::make_shared<SizedType>(copier.copy(*n.type)), copy(n.initial)};
  }
  Assignment operator()(const Assignment& n) const { return {copy(n.target), n.op, copy(n.value)}; }
  Increment operator()(const Increment& n) const { return {n.jacobian, copy(n.value)}; }
  Tilde operator()(const Tilde& n) const {
    return {copy(n.density), n.truncated, copy(n.lower), copy(n.upper), n.lcdf, n.lccdf};
  }
  CallStatement operator()(const CallStatement& n) const { return {copy(n.call)}; }
  Message operator()(const Message& n) const {
    Message result{n.kind};
    for (const ExprPtr& part : n.parts) result.parts.push_back(copy(part));
    return result;
  }
  Block operator()(const Block& n) const { return copier.copy(n); }
  If operator()(const If& n) const { return {copy(n.condition), copy(n.then), copy(n.otherwise)}; }
  While operator()(const While& n) const { return {copy(n.condition), copy(n.body)}; }
  For operator()(const For& n) const { return {copy(n.variable), copy(n.first), copy(n.last), copy(n.body)}; }
  ForEach operator()(const ForEach& n) const { return {copy(n.variable), copy(n.container), copy(n.body)}; }
  Break operator()(const Break& n) const { return n; }
  Continue operator()(const Continue& n) const { return n; }
  Return operator()(const Return& n) const { return {copy(n.value)}; }
};

}  // namespace

ExprPtr Copier::copy(const ExprPtr& expr) const { return expr ? copy(*expr) : nullptr; }

ExprPtr Copier::copy(const Expr& expr) const {
  ExprPtr result = frontend::clone(expr);
  apply_replacements(*this, *result);
  return result;
}

SizedType Copier::copy(const SizedType& type) const {
  SizedType result{.base = type.base,
                   .constraint = type.constraint,
                   .lower = copy(type.lower),
                   .upper = copy(type.upper),
                   .offset = copy(type.offset),
                   .multiplier = copy(type.multiplier)};
  for (const ExprPtr& size : type.array_sizes) result.array_sizes.push_back(copy(size));
  for (const ExprPtr& size : type.sizes) result.sizes.push_back(copy(size));
  for (const SizedType& field : type.fields) result.fields.push_back(copy(field));
  return result;
}

Stmt Copier::copy(const Stmt& statement) {
  if (std::optional<Stmt> replacement = replace_statement ? replace_statement(statement) : std::nullopt)
    return std::move(*replacement);
  return std::visit(
      [&](const auto& node) { return Stmt{NodeCopier{*this}(node), span.value_or(statement.span)}; },
      statement.node);
}

Block Copier::copy(const Block& block) {
  Block result;
  for (const Stmt& statement : block.statements) result.statements.push_back(copy(statement));
  return result;
}

void remove_constraints(SizedType& type) {
  type.constraint = Constraint::None;
  for (ExprPtr* bound : {&type.lower, &type.upper, &type.offset, &type.multiplier}) bound->reset();
  for (SizedType& field : type.fields) remove_constraints(field);
}

}  // namespace ppc::tree
