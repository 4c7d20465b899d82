// Mutates Stan by tokens and statements, since few byte-level mutations parse.
#include <algorithm>
#include <cctype>
#include <random>
#include <span>
#include <string>

#include "compiler/frontend/frontend.h"
#include "fuzz/support.h"

namespace ppc::fuzzing {
namespace {

using Tokens = std::vector<std::string_view>;

/// The tokens of a family are interchangeable.
const std::vector<Tokens> kFamilies{
    split("+ - * / % .* ./ %/% \\ ^ .^ < > <= >= == != && ||", ' '),
    split("= += -= *= /= .*= ./=", ' '),
    split("int real", ' '),
    split("vector row_vector simplex unit_vector sum_to_zero_vector ordered positive_ordered corr_matrix "
          "cov_matrix cholesky_factor_corr cholesky_factor_cov",
          ' '),
    split("matrix sum_to_zero_matrix cholesky_factor_cov column_stochastic_matrix row_stochastic_matrix",
          ' '),
    split("lower upper offset multiplier", ' '),
    split("print reject fatal_error", ' '),
    split("break continue return", ' '),
    split("if while", ' ')};

const Tokens kNumbers = split(
    "0 1 2 3 4 9 17 -1 1000 2147483647 (-2147483647-1) (2147483647*2147483647*2) (65536*65536) 0.0 0.5 -2.5 "
    "1e-320 1e308 not_a_number() positive_infinity() negative_infinity()",
    ' ');

// In these templates, `_` is the wrapped code, `$` a nearby variable and `@` a library function.
const Tokens kExpressionForms = split(
    "@(_)`@(_,$)`@($,_)`@(_,$,$)`@(_,1,2)`_[1]`_[$]`_[2:1]`_[:]`_[$:]`_[{2,1}]`_[,1]`_'`(-_)`(!_)`(_*$)`($+_)"
    "`"
    "($>0?_:$)`{_,$}`{_,_}[2]`[_,$]`(_,$).1`rep_array(_,2)[1]`rep_vector(_,2)`size(_)`sum(_)`head(_,1)`$",
    '`');
const Tokens kStatementForms = split(
    "`_ _`{_}`if($>0){_}`if($>0){}else{_}`for(i_1 in 1:3){_}`for(i_2 in 1:0){_}`for(i_3 in $){_}`"
    "for(i_4 in 1:40){if($>i_4)break;_}`for(i_5 in 1:9){if($<i_5)continue;_}`while($>0){_ break;}`"
    "_ print($);`_ target+=$;`_ $=$;`_ $[$]=$;`_ ($,$)=($,$);`_ if($>1)return $;`_ target+=@($|$,$);",
    '`');

bool is_name(std::string_view token) { return std::isalpha(static_cast<unsigned char>(token[0])) != 0; }
bool is_number(std::string_view token) { return std::isdigit(static_cast<unsigned char>(token[0])) != 0; }
bool is_one_of(std::string_view token, std::string_view characters) {
  return token.size() == 1 && characters.contains(token[0]);
}

/// An approximate lexer, which discards only white space and `//` comments.
Tokens tokenize(std::string_view text) {
  constexpr std::string_view kWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  constexpr std::string_view kOperator = "+-*/%.^<>=!&|";
  Tokens tokens;
  while (!text.empty()) {
    const std::string_view run = is_name(text) || is_number(text) ? kWord : kOperator;
    const bool is_comment = text.starts_with("//");
    const std::size_t length = is_comment ? text.find('\n') : text.find_first_not_of(run);
    const std::string_view token = text.substr(0, std::max<std::size_t>(length, 1));
    if (!is_comment && !is_one_of(token, " \t\r\n")) tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

class Mutator {
 public:
  Mutator(std::string_view text, unsigned seed) : tokens_(tokenize(text)), random_(seed) {}

  std::size_t draw_index(std::size_t count) { return random_() % count; }

  void mutate() {
    if (tokens_.empty()) return;
    const std::size_t index = draw_index(tokens_.size());
    if (draw_index(4) == 0) {
      wrap(find_statement(tokens_, index), pick(kStatementForms));
    } else if (const std::size_t first = find_from(index, &Mutator::starts_operand); draw_index(2) == 0) {
      wrap(find_operand(first), pick(kExpressionForms));
    } else {
      for (std::size_t next = index; next < tokens_.size() && !replace_with_similar(next);) ++next;
    }
  }

  /// Inserts a statement of `donor`, with its variables replaced by this program's.
  void splice_statement(std::string_view donor) {
    const Tokens others = tokenize(donor);
    if (others.empty() || tokens_.empty()) return;
    const Range spliced = find_statement(others, draw_index(others.size()));
    const std::size_t index = find_statement(tokens_, draw_index(tokens_.size())).last;
    tokens_.insert(tokens_.begin() + index, others.begin() + spliced.first, others.begin() + spliced.last);
    for (std::size_t k = index; k < index + spliced.last - spliced.first; ++k) {
      if (is_variable(k)) tokens_[k] = pick_preceding_variable(index);
    }
  }

  /// Returns the number of bytes written, which is `capacity` if the text was truncated.
  std::size_t write(std::uint8_t* output, std::size_t capacity) const {
    std::string text;
    for (const std::string_view token : tokens_) text.append(token) += is_one_of(token, ";{}") ? '\n' : ' ';
    return text.copy(reinterpret_cast<char*>(output), capacity);
  }

 private:
  struct Range {
    std::size_t first, last;
  };

  std::string_view pick(const Tokens& choices) { return choices[draw_index(choices.size())]; }
  [[nodiscard]] std::string_view token(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index] : " ";
  }

  [[nodiscard]] bool is_variable(std::size_t index) const {
    return is_name(token(index)) && token(index) != "target" && !is_name(token(index + 1)) &&
           !is_one_of(token(index + 1), "({") && find_family(token(index)) == nullptr &&
           token(index) != "array";
  }
  [[nodiscard]] bool starts_operand(std::size_t index) const {
    return !is_name(token(index - 1)) && !is_one_of(token(index - 1), ";{}]>") &&
           (is_number(token(index)) || is_variable(index) ||
            (is_name(token(index)) && token(index + 1) == "("));
  }

  std::size_t find_from(std::size_t index, bool (Mutator::*test)(std::size_t) const) const {
    while (index + 1 < tokens_.size() && !(this->*test)(index)) ++index;
    return index;
  }

  static const Tokens* find_family(std::string_view token) {
    const auto found = std::ranges::find_if(
        kFamilies, [&](const Tokens& family) { return std::ranges::contains(family, token); });
    return found == kFamilies.end() ? nullptr : &*found;
  }

  std::string_view pick_preceding_variable(std::size_t index) {
    constexpr std::size_t kMaxLookBehind = 60;
    return token(find_from(index - draw_index(std::min(index, kMaxLookBehind) + 1), &Mutator::is_variable));
  }

  std::string_view pick_function() {
    static const Tokens names = [] {
      Tokens all;
      for (const ast::Function* function : public_library_functions()) all.push_back(function->name);
      all.erase(std::unique(all.begin(), all.end()), all.end());
      return all;
    }();
    return pick(names);
  }

  /// Returns a random function, preferring one with the same suffix, such as `_lpdf`.
  std::string_view pick_similar_function(std::string_view name, bool after_tilde) {
    const std::string_view suffix =
        after_tilde ? "_lpdf" : name.substr(std::min(name.rfind('_'), name.size()));
    std::string_view other = pick_function();
    for (int tries = 0; tries < 30 && !other.ends_with(suffix); ++tries) other = pick_function();
    return after_tilde ? other.substr(0, other.rfind('_')) : other;
  }

  bool replace_with_similar(std::size_t index) {
    std::string_view& current = tokens_[index];
    if (const Tokens* family = find_family(current)) {
      current = pick(*family);
    } else if (is_number(current)) {
      current = pick(kNumbers);
    } else if (!starts_operand(index)) {
      return false;
    } else {
      current = is_variable(index) ? pick_preceding_variable(index)
                                   : pick_similar_function(current, token(index - 1) == "~");
    }
    return true;
  }

  /// Returns the range of a name or a number, with the brackets that follow it.
  [[nodiscard]] Range find_operand(std::size_t first) const {
    std::size_t last = first + 1;
    for (int depth = 0; last < tokens_.size() && (depth > 0 || is_one_of(token(last), "([")); ++last) {
      depth +=
          static_cast<int>(is_one_of(token(last), "([")) - static_cast<int>(is_one_of(token(last), ")]"));
    }
    return {first, last};
  }

  /// Returns the range of the first simple statement that ends at or after `index`.
  static Range find_statement(const Tokens& tokens, std::size_t index) {
    while (index + 1 < tokens.size() && tokens[index] != ";") ++index;
    std::size_t first = index;
    while (first > 0 && !is_one_of(tokens[first - 1], ";{}")) --first;
    return {first, index + 1};
  }

  void wrap(Range range, std::string_view form) {
    const auto first = tokens_.begin() + range.first;
    const auto last = tokens_.begin() + range.last;
    Tokens result(tokens_.begin(), first);
    for (const std::string_view part : tokenize(form)) {
      if (part == "_") {
        result.insert(result.end(), first, last);
      } else {
        result.push_back(part == "$"   ? pick_preceding_variable(range.first)
                         : part == "@" ? pick_function()
                                       : part);
      }
    }
    result.insert(result.end(), last, tokens_.end());
    tokens_ = std::move(result);
  }

  Tokens tokens_;
  std::mt19937 random_;
};

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  Mutator mutator(as_text(data, size), seed);
  if (mutator.draw_index(8) == 0) return LLVMFuzzerMutate(data, size, capacity);
  mutator.mutate();
  return mutator.write(data, capacity);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* donor, std::size_t donor_size,
                                                 std::uint8_t* output, std::size_t capacity, unsigned seed) {
  Mutator mutator(as_text(data, size), seed);
  mutator.splice_statement(as_text(donor, donor_size));
  return mutator.write(output, capacity);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ppc::fuzzing
