#include "compiler/frontend/disambiguate_tokens.h"

#include <StanLexer.h>

namespace ppc::frontend {
namespace {

using Lexer = ppc_grammar::StanLexer;

bool is_any_of(std::size_t kind, std::initializer_list<std::size_t> kinds) {
  return std::ranges::contains(kinds, kind);
}

class TokenDisambiguator {
 public:
  explicit TokenDisambiguator(std::vector<Token> tokens)
      : tokens_(std::move(tokens)), closer_(tokens_.size(), tokens_.size()) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (is_any_of(kind(i), {Lexer::LEFT_BRACE, Lexer::LEFT_PAREN, Lexer::LEFT_BRACKET})) open.push_back(i);
      if (is_any_of(kind(i), {Lexer::RIGHT_BRACE, Lexer::RIGHT_PAREN, Lexer::RIGHT_BRACKET}) &&
          !open.empty()) {
        closer_[open.back()] = i;
        open.pop_back();
      }
    }
  }

  [[nodiscard]] std::vector<Token> disambiguate_tokens() const {
    std::vector<Token> result;
    result.reserve(tokens_.size() + 1);
    std::size_t brackets_end = 0;  // Tokens before this one are inside an expression's brackets.
    bool on_left_side =
        true;  // Only on the left side of a statement is <- an assignment, and not < and a minus.
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      Token token = tokens_[i];
      const bool bracketed = i < brackets_end;
      if (is_used_as_name(i)) {
        token.kind = Lexer::IDENTIFIER;
      } else if (token.kind == Lexer::LEFT_BRACE && (bracketed || opens_array(i))) {
        token.kind = Lexer::ARRAY_OPEN;
      } else if (token.kind == Lexer::LESS && !bracketed && on_left_side && kind(i + 1) == Lexer::MINUS &&
                 tokens_[i + 1].span.begin == token.span.end) {
        token = {Lexer::ARROW, cover(token.span, tokens_[++i].span)};
      }
      result.push_back(token);

      if (bracketed) continue;
      if (is_any_of(token.kind, {Lexer::ARRAY_OPEN, Lexer::LEFT_PAREN, Lexer::LEFT_BRACKET})) {
        brackets_end = closer_[i] + 1;
      } else if (token.kind == Lexer::SEMICOLON) {
        on_left_side = true;
      } else if (starts_right_side(token.kind)) {
        on_left_side = false;
      }
    }
    return result;
  }

 private:
  [[nodiscard]] std::size_t kind(std::size_t i) const {
    return i < tokens_.size() ? tokens_[i].kind : Lexer::EOF;
  }

  static bool starts_right_side(std::size_t kind) {
    return (kind >= Lexer::ASSIGN && kind <= Lexer::ELEMENT_DIVIDE_ASSIGN) ||
           is_any_of(kind, {Lexer::TILDE, Lexer::ARROW, Lexer::RETURN});
  }

  /// Whether one of the newer keywords stands where only a name could.
  [[nodiscard]] bool is_used_as_name(std::size_t i) const {
    switch (kind(i)) {
      case Lexer::ARRAY:
        return kind(i + 1) != Lexer::LEFT_BRACKET ||
               !is_any_of(kind(closer_[i + 1] + 1),
                          {Lexer::TYPE_NAME, Lexer::TUPLE, Lexer::ARRAY, Lexer::IDENTIFIER});
      case Lexer::TUPLE: return kind(i + 1) != Lexer::LEFT_PAREN;
      case Lexer::PROFILE: return kind(i + 1) != Lexer::LEFT_PAREN || kind(i + 2) != Lexer::STRING;
      default: return false;
    }
  }

  /// For a brace outside any brackets. A statement can start with an array too: `{a, b} ~ normal(0, 1);`.
  [[nodiscard]] bool opens_array(std::size_t i) const {
    const auto ends_statement = [](std::size_t kind) {
      return is_any_of(kind, {Lexer::SEMICOLON, Lexer::LEFT_BRACE, Lexer::RIGHT_BRACE});
    };
    const bool block_may_start =
        i == 0 || ends_statement(kind(i - 1)) ||
        is_any_of(kind(i - 1), {Lexer::RIGHT_PAREN, Lexer::ELSE, Lexer::FUNCTIONS, Lexer::DATA,
                                Lexer::PARAMETERS, Lexer::MODEL, Lexer::QUANTITIES});
    const std::size_t after = kind(closer_[i] + 1);
    return !block_may_start || after == Lexer::TILDE ||
           (after == Lexer::LEFT_BRACKET && !ends_statement(kind(closer_[i] - 1)));
  }

  std::vector<Token> tokens_;
  std::vector<std::size_t>
      closer_;  ///< The index of the closing bracket for each opening one; past the end if it has none.
};

}  // namespace

std::vector<Token> disambiguate_tokens(std::vector<Token> tokens) {
  return TokenDisambiguator(std::move(tokens)).disambiguate_tokens();
}

}  // namespace ppc::frontend
