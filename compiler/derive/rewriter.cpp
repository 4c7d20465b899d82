#include "compiler/derive/rewriter.h"

#include <fmt/format.h>

#include "compiler/derive/prune.h"
#include "compiler/frontend/check.h"
#include "compiler/frontend/library.h"
#include "compiler/frontend/parser.h"
#include "compiler/frontend/syntax_tree.h"

namespace ppc::derive {

using namespace ast;

Rewriter::Rewriter(const Program& original) : scope(frontend::Library::standard()) {
  scope.function = &library_function_;
  scope.section = frontend::Section::TransformedData;  // Allows assignments to its variables.
  for (const auto& function : original.functions)
    scope.user_functions[function->name].push_back(function.get());
}

std::string Rewriter::quote(const Expr& expr) {
  std::string name = fmt::format("quoted_{}__", quoted_.size());
  quoted_[name] = copier.copy(expr);
  return name;
}

Stmt Rewriter::parse(const std::string& text, const SourceSpan& span) const {
  const SourceFile file{"derived code", "{" + text + "}"};
  tree::Copier substituter{.span = span};
  substituter.replace_expression = [&](const Expr& expr) -> ExprPtr {
    const auto* name = std::get_if<Name>(&expr.node);
    const auto found = name != nullptr ? quoted_.find(name->name) : quoted_.end();
    return found != quoted_.end() ? frontend::clone(found->second) : nullptr;
  };
  return substituter.copy(*frontend::parse_statement(whole(file)));
}

Stmt Rewriter::build(const std::string& text, const SourceSpan& span) {
  Stmt block = parse(text, span);
  frontend::check_statement(block, scope);
  return block;
}

const Variable& Rewriter::add_declaration(Block& block, Origin origin, const std::string& text,
                                          const SourceSpan& span) {
  Block declarations = std::get<Block>(std::move(parse(text, span).node));
  frontend::check_statements(declarations, origin, scope);
  return *std::get<Declaration>(
              block.statements.emplace_back(std::move(declarations.statements.front())).node)
              .variable;
}

std::string Rewriter::format_term(const Term& term, const std::string& value) {
  std::string text = term.is_negated ? "-" : "";
  for (const Expr* weight : term.weights) text += quote(*weight) + " * ";
  return text + value;
}

Block Rewriter::copy_model(const Block& model, const Factorization& factorization, Kept kept,
                           const Formatter& format_observation) {
  const bool keeps_prior = kept == Kept::Prior;
  const auto first_hook = copier.replace_statement;
  copier.replace_statement = [&](const Stmt& statement) -> std::optional<Stmt> {
    if (std::optional<Stmt> replacement = first_hook ? first_hook(statement) : std::nullopt)
      return replacement;
    if (!keeps_prior && (frontend::is<Message>(statement) || frontend::is<CallStatement>(statement)))
      return Stmt{Block{}, statement.span};
    const auto found = factorization.statements.find(&statement);
    if (found == factorization.statements.end()) return std::nullopt;
    const auto& [prior_terms, observations] = found->second;
    if (keeps_prior && observations.empty() && !prior_terms.empty()) return std::nullopt;
    std::string text;
    for (const Term& term : keeps_prior ? prior_terms : std::vector<Term>())
      text += fmt::format("target += {};", format_term(term, quote(*term.expr)));
    for (const Observation& observation : observations) text += "{" + format_observation(observation) + "}";
    return text.empty() ? Stmt{Block{}, statement.span} : build(text, statement.span);
  };
  Block result = copier.copy(model);
  copier = {};
  remove_unused_statements(result, keeps_prior ? TargetCalls::Keep : TargetCalls::RemoveIfUnused);
  return result;
}

}  // namespace ppc::derive
