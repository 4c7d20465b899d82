#include "compiler/frontend/syntax_error.h"

#include <StanParser.h>
#include <fmt/core.h>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/type_names.h"

namespace ppc::frontend {
namespace {

using Grammar = ppc_grammar::StanParser;

class SyntaxError {
 public:
  SyntaxError(antlr4::Parser& parser, const std::vector<Token>& tokens)
      : parser_(parser),
        tokens_(tokens),
        at_(parser.getCurrentToken()->getTokenIndex()),
        expected_(parser.getExpectedTokens()) {}

  [[noreturn]] void report() const {
    const Token& found = tokens_[at_];
    const Token& previous = tokens_[at_ == 0 ? 0 : at_ - 1];
    reject_complex_types();
    if (found.kind == Grammar::EOF) report_open_brace();
    const bool is_keyword =
        found.kind == Grammar::TYPE_NAME || (found.kind >= Grammar::FUNCTIONS && found.kind <= Grammar::VOID);
    if (is_keyword && expected_.size() == 1 && expects(Grammar::IDENTIFIER)) {
      fail(found.span, fmt::format("`{}` is a reserved word, so it cannot be a name", found.span.text()));
    }
    if (expects(Grammar::SEMICOLON) && !expects(Grammar::LEFT_BRACE) && starts_line()) {
      fail({previous.span.file, previous.span.end, previous.span.end},
           fmt::format("expected `;` after `{}`", previous.span.text()));
    }
    const std::string what =
        found.kind == Grammar::EOF ? "the end of the file" : fmt::format("`{}`", found.span.text());
    fail(found.span, fmt::format("expected {}, but found {}", describe_expected(), what),
         help(previous, found));
  }

 private:
  [[nodiscard]] bool expects(std::size_t kind) const { return expected_.contains(kind); }

  [[nodiscard]] bool starts_line() const {
    const SourceSpan gap = cover(tokens_[at_ - 1].span, tokens_[at_].span);
    return gap.text().find_first_of("\r\n") != std::string_view::npos;
  }

  [[nodiscard]] std::size_t statement_start() const {
    std::size_t i = at_;
    while (i > 0 && tokens_[i - 1].kind != Grammar::SEMICOLON && tokens_[i - 1].kind != Grammar::LEFT_BRACE &&
           tokens_[i - 1].kind != Grammar::RIGHT_BRACE)
      --i;
    return i;
  }

  /// The grammar has no complex types, so they show as a syntax error in their statement.
  void reject_complex_types() const {
    for (std::size_t i = statement_start(); i <= at_; ++i) {
      for (const std::string_view word :
           {"complex", "complex_vector", "complex_row_vector", "complex_matrix"}) {
        if (tokens_[i].span.text() == word) fail_unsupported(tokens_[i].span, "complex numbers");
      }
    }
  }

  void report_open_brace() const {
    if (!expects(Grammar::RIGHT_BRACE)) return;
    int depth = 0;
    for (std::size_t i = at_; i-- > 0;) {
      const std::size_t kind = tokens_[i].kind;
      depth += kind == Grammar::RIGHT_BRACE                                 ? 1
               : kind == Grammar::LEFT_BRACE || kind == Grammar::ARRAY_OPEN ? -1
                                                                            : 0;
      if (depth < 0) fail(tokens_[i].span, "this `{` is never closed");
    }
  }

  [[nodiscard]] std::string describe_expected() const {
    if (expects(Grammar::EOF)) return "a block such as `data`, `parameters` or `model`";
    if (expects(Grammar::IF)) return "a statement";
    if (expects(Grammar::INTEGER)) return "an expression";
    if (expects(Grammar::TYPE_NAME)) return "a type";
    if (expects(Grammar::IDENTIFIER)) return "a name";
    if (expects(Grammar::RIGHT_BRACE) && in_rule(Grammar::RuleProgram)) return "a function or `}`";
    if (expects(Grammar::RIGHT_BRACE) && in_rule(Grammar::RuleBlock)) return "a statement or `}`";
    if (in_rule(Grammar::RuleFunction)) return "the function's body, in braces";
    // Of the many tokens that could continue a construct, the one that would finish it says the most.
    for (const std::size_t closer : {Grammar::SEMICOLON, Grammar::RIGHT_PAREN, Grammar::RIGHT_BRACKET}) {
      if (expects(closer)) return quote(closer);
    }
    std::string choices;
    for (const auto kind : expected_.toList()) choices += (choices.empty() ? "" : " or ") + quote(kind);
    return choices;
  }

  [[nodiscard]] bool in_rule(std::size_t rule) const { return parser_.getContext()->getRuleIndex() == rule; }

  [[nodiscard]] std::string quote(std::size_t kind) const {
    const std::string literal = parser_.getVocabulary().getDisplayName(kind);
    return fmt::format("`{}`", literal.substr(1, literal.size() - 2));
  }

  [[nodiscard]] std::string help(const Token& previous, const Token& found) const {
    if (expects(Grammar::EOF)) {
      if (found.kind == Grammar::FUNCTIONS) return "the functions block must come first";
      if (found.kind == Grammar::RIGHT_BRACE) return "this `}` closes nothing";
      constexpr std::string_view kWords[] = {"functions",  "data",  "transformed",
                                             "parameters", "model", "generated"};
      return suggest(found.span.text(), kWords);
    }
    if (found.kind >= Grammar::FUNCTIONS && found.kind <= Grammar::GENERATED &&
        expects(Grammar::RIGHT_BRACE)) {
      return "a `}` may be missing before this block";
    }
    if (found.kind == Grammar::ASSIGN && expects(Grammar::RIGHT_PAREN)) return "write `==` to compare";
    if (found.kind == Grammar::BAR)
      return "`|` follows the first argument of a function such as `normal_lpdf`; write `||` for \"or\"";
    if (previous.kind == Grammar::TIMES && found.kind == Grammar::TIMES) return "write `^` for a power";
    if (at_ >= 2 && cover(tokens_[at_ - 2].span, previous.span).text() == "++")
      return "Stan has no `++`: write `+= 1`";
    if (in_rule(Grammar::RuleDimensions)) return "the types in a function's signature take no sizes";
    if (found.kind != Grammar::IDENTIFIER) return {};
    const std::size_t type_at = expects(Grammar::TYPE_NAME) ? at_ : statement_start();
    const std::string_view word = tokens_[type_at].span.text();
    if (word == "double" || word == "float") return "the type of floating-point numbers is `real`";
    std::string help = suggest(word, get_type_keywords());
    if (help.empty() && in_rule(Grammar::RuleProgram))
      help = "a function starts with the type that it returns, or `void`";
    return help;
  }

  antlr4::Parser& parser_;
  const std::vector<Token>& tokens_;
  std::size_t at_;
  antlr4::misc::IntervalSet expected_;
};

}  // namespace

void fail_on_syntax(antlr4::Parser& parser, const std::vector<Token>& tokens) {
  SyntaxError(parser, tokens).report();
}

}  // namespace ppc::frontend
