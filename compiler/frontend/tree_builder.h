// ANTLR's parse tree to ppc's syntax tree. Only the parser includes this.
#pragma once
#include <StanParser.h>

#include "compiler/frontend/ast.h"
#include "compiler/frontend/scanner.h"

namespace ppc::frontend {

class TreeBuilder {
 public:
  using Grammar = ppc_grammar::StanParser;

  TreeBuilder(const std::vector<Token>& tokens, DeprecationLog& deprecations)
      : tokens_(tokens), deprecations_(deprecations) {}

  void program(const Grammar::ProgramContext& context, ast::Program& program);
  std::unique_ptr<ast::Function> signature(const Grammar::SignatureContext& context);
  ast::StmtPtr statement(const Grammar::StatementContext& context);

 private:
  /// Operands with an operator between each two, of which `next` have been read.
  struct Chain {
    const std::vector<Grammar::OperandContext*>& operands;
    const std::vector<antlr4::Token*>& operators;
    std::size_t next = 0;
  };

  ast::Type unsized_type(const Grammar::UnsizedTypeContext& context);
  ast::SizedType sized_type(const Grammar::SizedTypeContext& context);
  void add_bound(const Grammar::BoundContext& context, ast::SizedType& type);
  void add_declarations(const Grammar::DeclarationContext& context, ast::Block& block);
  std::unique_ptr<ast::Variable> variable(const antlr4::Token* name);

  ast::Block block(const std::vector<Grammar::StatementContext*>& statements);
  ast::Stmt simple_statement(const Grammar::SimpleStatementContext& context);
  ast::Tilde tilde(const Grammar::SimpleStatementContext& context, ast::ExprPtr variate);

  ast::ExprPtr expression(const Grammar::ExpressionContext* context);
  std::vector<ast::ExprPtr> expressions(ast::ExprPtr first, const Grammar::ExpressionListContext* rest);
  ast::ExprPtr chain(Chain chain);
  ast::ExprPtr group(Chain& chain, int weakest);
  ast::ExprPtr operand(const Grammar::OperandContext& context);
  ast::ExprPtr suffix(const Grammar::SuffixContext& context, ast::ExprPtr base);
  ast::ExprPtr primary(const Grammar::PrimaryContext& context);

  [[nodiscard]] const SourceSpan& span(const antlr4::Token* token) const {
    return tokens_[token->getTokenIndex()].span;
  }
  [[nodiscard]] SourceSpan span(const antlr4::ParserRuleContext& context) const;

  const std::vector<Token>& tokens_;
  DeprecationLog& deprecations_;
  std::size_t depth_ = 0;  ///< The nesting depth that chains of operators and suffixes add, which the
                           ///< parser's own limit does not count.
};

}  // namespace ppc::frontend
