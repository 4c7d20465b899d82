#include "tests/optimizer/ir_parser.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <span>
#include <sstream>
#include <stdexcept>

#include "compiler/ir/builder.h"

namespace ppc::test {
namespace {

using namespace ir;
using Tokens = std::span<const std::string>;

Type parse_type(std::string_view name) {
  return name == "real" ? Type::Real : name == "int" ? Type::Int : Type::Bool;
}

class IrParser {
 public:
  IrParser(std::string_view text, Module& module)
      : input_(std::string(text)),
        module_(module),
        function_(module.functions.emplace_back()),
        b_(function_) {}

  void parse() {
    std::vector<std::string> tokens = read_line();
    for (; tokens.at(0) != "function"; tokens = read_line()) parse_global(tokens);
    parse_signature(tokens);
    parse_block();
  }

 private:
  /// Splits the next line at white space and punctuation. An opening bracket is a token.
  std::vector<std::string> read_line() {
    std::string line;
    std::getline(input_ >> std::ws, line);
    std::string spaced;
    for (const char c : line)
      spaced += c == '[' ? " [ " : std::string_view("],():{").contains(c) ? " " : std::string{c};
    std::istringstream stream(spaced);
    return {std::from_range, std::views::istream<std::string>(stream)};
  }

  /// name type = values...
  void parse_global(Tokens tokens) {
    const auto array = std::make_shared<Array>(parse_type(tokens[1]));
    const Tokens elements = tokens.subspan(3);
    if (!array->resize(std::ssize(elements))) throw std::bad_alloc();
    for (const auto [index, element] : std::views::enumerate(elements))
      array->integers()[index] = parse_value(element)->integer;
    array->freeze(Array::State::Bound);
    values_[tokens[0]] = module_.global(function_, array);
  }

  /// function name (parameter type ["[" size])...
  void parse_signature(Tokens tokens) {
    function_.name = tokens[1];
    for (std::size_t k = 2; k < tokens.size();) {
      const bool is_buffer = k + 2 < tokens.size() && tokens[k + 2] == "[";
      const Type type = parse_type(tokens[k + 1]);
      Value param = values_[tokens[k]] =
          is_buffer ? function_.add_buffer_param(type) : function_.add_scalar_param(type);
      if (is_buffer) param->integer = std::stoll(tokens[k + 3]);
      k += is_buffer ? 4 : 2;
    }
  }

  /// Parses up to the closing brace, and returns whether `else` follows it.
  bool parse_block() {
    std::vector<std::string> tokens = read_line();
    for (; tokens.at(0) != "}"; tokens = read_line()) parse_statement(tokens);
    return tokens.size() > 1;
  }

  void parse_statement(Tokens tokens) {
    const std::string& first = tokens[0];
    if (first == "for") {
      b_.loop(parse_value(tokens[3]), [&](Value index) {
        values_[tokens[1]] = index;
        parse_block();
      });
    } else if (first == "if") {
      bool has_else = false;
      b_.branch(
          parse_value(tokens[1]), [&] { has_else = parse_block(); },
          [&] { has_else = has_else && parse_block(); });
    } else if (first == "check" || first == "assert") {
      b_.check(parse_value(tokens[1]), first == "check" ? abi::Status::Rejected : abi::Status::Fatal,
               abi::kNoSite);
    } else if (tokens[1] == "=") {
      values_[first] = parse_expression(tokens.subspan(2));
    } else if (tokens[3] == "=") {
      b_.store(parse_value(first), parse_value(tokens[2]), parse_value(tokens[4]));
    } else {
      b_.add_to(parse_value(first), parse_value(tokens[2]), parse_value(tokens[4]));
    }
  }

  Value parse_expression(Tokens tokens) {
    if (tokens[1] == "[") return b_.load(parse_value(tokens[0]), parse_value(tokens[2]));
    if (tokens[0] == "alloc")
      return b_.alloc(parse_type(tokens[1]), parse_value(tokens[2]),
                      tokens.size() > 3 ? parse_value(tokens[3]) : nullptr);
    Tolerance tolerance = Tolerance::None;
    if (tokens[tokens.size() - 2] == "[") {
      tolerance = kTolerances.at(tokens.back());
      tokens = tokens.first(tokens.size() - 2);
    }
    std::vector<Value> operands;
    for (const std::string& operand : tokens.subspan(1)) operands.push_back(parse_value(operand));
    if (const auto* traits = std::ranges::find(kOpTraits, tokens[0], &OpTraits::name);
        traits != kOpTraits.end())
      return b_.apply(traits->op, std::move(operands), tolerance);
    const abi::Primitive* primitive = abi::find_primitive(tokens[0]);
    if (primitive == nullptr) throw std::invalid_argument("unknown operation " + tokens[0]);
    return b_.primitive(*primitive, std::move(operands), tolerance);
  }

  Value parse_value(const std::string& token) {
    if (const auto entry = values_.find(token); entry != values_.end()) return entry->second;
    return token.contains('.') ? b_.real(std::stod(token)) : b_.integer(std::stoll(token));
  }

  inline static const std::map<std::string, Tolerance> kTolerances{{"consistent", Tolerance::Consistent},
                                                                   {"relative", Tolerance::Relative},
                                                                   {"absolute", Tolerance::Absolute}};

  std::istringstream input_;
  Module& module_;
  Function& function_;
  Builder b_;
  std::map<std::string, Value> values_;
};

}  // namespace

Module parse_ir(std::string_view text) {
  Module module;
  IrParser(text, module).parse();
  return module;
}

}  // namespace ppc::test
