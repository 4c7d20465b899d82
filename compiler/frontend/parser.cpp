#include "compiler/frontend/parser.h"

#include <StanParser.h>

#include <mutex>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/scanner.h"
#include "compiler/frontend/syntax_error.h"
#include "compiler/frontend/tree_builder.h"

namespace ppc::frontend {
namespace {

using Grammar = ppc_grammar::StanParser;

/// Ends the parse at the first error.
class StopAtError final : public antlr4::DefaultErrorStrategy {
 public:
  explicit StopAtError(const std::vector<Token>& tokens) : tokens_(tokens) {}

  void sync(antlr4::Parser* /*parser*/) override {}
  void reportMatch(antlr4::Parser* /*parser*/) override {}
  antlr4::Token* recoverInline(antlr4::Parser* parser) override { fail_on_syntax(*parser, tokens_); }
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) override {
    fail_on_syntax(*parser, tokens_);
  }

 private:
  const std::vector<Token>& tokens_;
};

/// The generated parser with a limit on its recursion.
class BoundedParser final : public Grammar {
 public:
  BoundedParser(antlr4::TokenStream& stream, const std::vector<Token>& tokens)
      : Grammar(&stream), tokens_(tokens) {
    setBuildParseTree(false);  // The builder reads the grammar's labels only.
    setErrorHandler(std::make_shared<StopAtError>(tokens));
    getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
  }

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    // Leaving a rule cannot be overridden, so finished rules are dropped here.
    while (!open_rules_.empty() && open_rules_.back() != context->parent) open_rules_.pop_back();
    open_rules_.push_back(context);
    if (open_rules_.size() > kMaxNestingDepth) fail_nested_too_deeply(next().span);
    Grammar::enterRule(context, state, rule);
  }

  [[nodiscard]] const Token& next() { return tokens_[getCurrentToken()->getTokenIndex()]; }

 private:
  const std::vector<Token>& tokens_;
  std::vector<const antlr4::tree::ParseTree*> open_rules_;
};

/// Calls `parse(parser, builder)` on the text.
template <typename Parse>
auto with_parser(const SourceSpan& text, const Includes& includes, DeprecationLog& deprecations,
                 Parse parse) {
  const std::vector<Token> tokens = scan(text, includes, deprecations);
  std::vector<std::unique_ptr<antlr4::Token>> kinds;
  kinds.reserve(tokens.size());
  for (const Token& token : tokens) kinds.push_back(std::make_unique<antlr4::CommonToken>(token.kind));
  antlr4::ListTokenSource source(std::move(kinds));
  antlr4::BufferedTokenStream stream(&source);
  BoundedParser parser(stream, tokens);
  TreeBuilder builder(tokens, deprecations);
  return parse(parser, builder);
}

/// ANTLR's lexers and parsers share the automata that they build.
std::mutex antlr_mutex;

/// Parses library text, which has no includes and gets no deprecation notes.
template <typename Parse>
auto parse_fragment(const SourceSpan& text, Parse parse) {
  const std::scoped_lock lock(antlr_mutex);
  std::vector<std::unique_ptr<SourceFile>> files;
  DeprecationLog deprecations;
  return with_parser(text, {{}, files}, deprecations, parse);
}

}  // namespace

ast::Program parse_program(SourceFile source, const FrontendOptions& frontend_options,
                           DeprecationLog& deprecations) {
  const std::scoped_lock lock(antlr_mutex);
  ast::Program program;
  const SourceFile& file = *program.files.emplace_back(std::make_unique<SourceFile>(std::move(source)));
  with_parser(
      whole(file), {frontend_options, program.files}, deprecations,
      [&](BoundedParser& parser, TreeBuilder& builder) { builder.program(*parser.program(), program); });
  return program;
}

std::unique_ptr<ast::Function> parse_signature(const SourceSpan& text) {
  return parse_fragment(text, [](BoundedParser& parser, TreeBuilder& builder) {
    return builder.signature(*parser.signature());
  });
}

ast::StmtPtr parse_statement(const SourceSpan& text) {
  return parse_fragment(text, [](BoundedParser& parser, TreeBuilder& builder) {
    ast::StmtPtr statement = builder.statement(*parser.statement());
    if (parser.next().kind != Grammar::EOF) fail(parser.next().span, "expected the end of the definition");
    return statement;
  });
}

}  // namespace ppc::frontend
