#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "runtime/data/formats.h"
#include "runtime/data/limits.h"
#include "runtime/data/plain_number.h"
#include "runtime/data/values.h"
#include "support/ascii.h"

namespace ppc::data {
namespace {

/// An R value. Its elements are in column-major order, and only `dim` gives it a shape.
struct RValue : DataValue {
  bool is_bare = false;  ///< A number that is not in `c()`.
};

RValue make_scalar(const Number& number) {
  RValue value{.is_bare = true};
  append(value, number);
  return value;
}

RValue make_non_number(void (*append_element)(DataValue&, std::string_view), std::string_view text) {
  RValue value{.is_bare = true};
  append_element(value, text);
  return value;
}

void concatenate(RValue& result, const RValue& suffix) {
  const std::size_t start = result.reals.size();
  const std::size_t invalid_count = result.invalid_count + suffix.invalid_count;
  const std::size_t missing_count = result.missing_count + suffix.missing_count;
  for (std::size_t k = 0; k < suffix.reals.size(); ++k) {
    append(result,
           {suffix.reals[k], suffix.integers.empty() ? std::nullopt : std::optional(suffix.integers[k])});
  }
  for (DataValue::InvalidElement element : suffix.invalid_elements) {
    element.position += start;
    mark_invalid(result, std::move(element));
  }
  result.invalid_count = invalid_count;
  result.missing_count = missing_count;
}

/// Converts the column-major index `position` to a row-major one.
std::size_t to_row_major_index(std::size_t position, std::span<const std::int64_t> shape) {
  std::size_t result = 0;
  for (const std::int64_t size : shape) {
    result = result * size + position % size;
    position /= size;
  }
  return result;
}

template <class T>
void transpose(std::vector<T>& elements, std::span<const std::int64_t> shape) {
  std::vector<T> result(elements.size());
  for (std::size_t k = 0; k < elements.size(); ++k) result[to_row_major_index(k, shape)] = elements[k];
  elements = std::move(result);
}

DataValue to_data(RValue value, const std::string& name, const std::string& origin) {
  const std::int64_t count = std::ssize(value.reals);
  value.origin = origin;
  if (value.shape.empty() && !value.is_bare) value.shape = {count};
  if (std::accumulate(value.shape.begin(), value.shape.end(), 1.0, std::multiplies()) !=
      static_cast<double>(count)) {
    value.error_message =
        fmt::format("{} has {} elements, but sizes [{}]", name, count, fmt::join(value.shape, ", "));
  } else if (value.shape.size() > 1) {
    transpose(value.reals, value.shape);
    transpose(value.integers, value.shape);
    for (DataValue::InvalidElement& element : value.invalid_elements)
      element.position = to_row_major_index(element.position, value.shape);
  }
  return value;
}

class RDumpParser {
 public:
  explicit RDumpParser(Input& input) : input_(input) {}

  Data parse_assignments() {
    Data variables;
    while (skip_space()) {
      const std::string name = is_at_quote() ? read_quoted() : read_word();
      if (variables.contains(name)) throw_error(fmt::format("{} is given twice", name));
      if (!accept("<-") && !accept("=")) throw_error("expected `<-`");
      variables[name] = to_data(parse_expression(0), name, input_.get_origin());
      accept(";");
    }
    return variables;
  }

 private:
  struct Argument {
    std::string name;
    RValue value;
  };

  RValue parse_expression(std::size_t depth) {
    if (depth > kMaxNestingDepth) throw_error(describe_nesting_limit(), DiagnosticCode::Limit);
    if (is_at_quote()) return make_non_number(append_non_number, read_quoted());
    const std::size_t start = position_;
    const std::string head = read_word();
    if (accept("(")) return parse_call(head, depth);
    if (head == "TRUE" || head == "T") return make_scalar({1});
    if (head == "FALSE" || head == "F") return make_scalar({0});
    if (head == "NA" || head.starts_with("NA_") || head == "NULL") {
      return make_non_number(append_missing, head);
    }
    position_ = start;
    const Number first = read_number();
    return accept(":") ? make_sequence(first.real, read_number().real) : make_scalar(first);
  }

  RValue parse_call(std::string_view function, std::size_t depth) {
    RValue result;
    for (bool first = true; !accept(")"); first = false) {
      if (!first && !accept(",")) throw_error("expected `,` or `)`");
      if (function == "c" && read_plain_number(result)) continue;
      Argument next = parse_argument(depth);
      if (function == "c") {
        concatenate(result, next.value);
      } else if (function == "structure" && first) {
        result = std::move(next.value);
      } else if (function == "structure") {
        if (next.name != "dim" && next.name != ".Dim") continue;
        if (next.value.reals.size() > kMaxNestingDepth)
          throw_error(describe_nesting_limit(), DiagnosticCode::Limit);
        result.shape.clear();
        for (const double size : next.value.reals) result.shape.push_back(to_length(size));
      } else if (makes_zeros(function)) {
        if (!first || next.value.reals.size() != 1)
          throw_error(fmt::format("`{}` takes one length", function));
        result.reals.resize(count_implicit_elements(next.value.reals[0]));
      }
    }
    if (function == "c" || function == "structure" || makes_zeros(function)) return result;
    RValue invalid{.is_bare = true};
    append_invalid(
        invalid, fmt::format("is made by `{}(...)`, which is not a number, a vector or an array", function));
    return invalid;
  }

  /// The fast path for long vectors. Returns false, and consumes nothing, unless the next argument is a plain
  /// number.
  bool read_plain_number(RValue& result) {
    skip_space();
    double number = 0;
    const std::string_view text = input_.read_from(position_, kPlainNumberLookahead);
    std::size_t end = scan_plain_number(text, number);
    if (end == 0) return false;
    if (end < text.size() && text[end] == 'L') ++end;
    if (end == text.size() || (text[end] != ',' && text[end] != ')')) return false;
    append(result, {number});
    position_ += end;
    return true;
  }

  Argument parse_argument(std::size_t depth) {
    const std::size_t start = position_;
    const std::string name = is_at_quote() ? read_quoted() : read_word();
    if (accept("=")) return {name, parse_expression(depth + 1)};
    position_ = start;
    return {"", parse_expression(depth + 1)};
  }

  static bool makes_zeros(std::string_view function) {
    return function == "integer" || function == "double" || function == "numeric" || function == "logical";
  }

  RValue make_sequence(double from, double to) {
    RValue result;
    result.reals.resize(count_implicit_elements(std::floor(std::abs(to - from)) + 1));
    for (std::int64_t i = 0; i < std::ssize(result.reals); ++i) {
      result.reals[i] = from + static_cast<double>(to < from ? -i : i);
    }
    return result;
  }

  [[nodiscard]] std::int64_t to_length(double size) const {
    if (!(size >= 0 && size < 0x1p31) || size != std::floor(size)) {
      throw_error(fmt::format("{} is not a usable length", size));
    }
    return static_cast<std::int64_t>(size);
  }

  /// Adds `count` to the number of implied elements, checks the limit, and returns it as a length.
  std::int64_t count_implicit_elements(double count) {
    implicit_element_count_ += to_length(count);
    if (implicit_element_count_ > kMaxImplicitElements) {
      throw_error(fmt::format("the ranges and runs of zeros in one file are limited to {} elements",
                              kMaxImplicitElements),
                  DiagnosticCode::Limit);
    }
    return to_length(count);
  }

  Number read_number() {
    const std::string text = read_word();
    const std::size_t digits = text.size() - (text.ends_with('L') ? 1 : 0);
    if (const std::optional<Number> parsed = parse_number(std::string_view(text).substr(0, digits)))
      return *parsed;
    position_ -= text.size();
    throw_error(fmt::format("expected a number, found `{}`", text));
  }

  /// Reads a name or a signed number.
  std::string read_word() {
    skip_space();
    const std::size_t start = position_;
    const auto is_word_character = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '+' || c == '-' || c >= 0x80;
    };
    while (is_word_character(input_.at(position_))) ++position_;
    if (position_ == start) throw_error("expected a name or a value");
    return std::string(input_.read_range(start, position_ - start));
  }

  bool is_at_quote() { return skip_space() && std::string_view("\"'`").contains(input_.at(position_)); }

  std::string read_quoted() {
    const char quote_mark = input_.at(position_);
    const std::size_t start = position_ + 1;
    std::size_t end = start;
    while (end < input_.size() && input_.at(end) != quote_mark) end += input_.at(end) == '\\' ? 2 : 1;
    if (end >= input_.size()) throw_error("this quotation is never closed");
    position_ = end + 1;
    return std::string(input_.read_range(start, end - start));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (input_.read_range(position_, token.size()) != token) return false;
    position_ += token.size();
    return true;
  }

  /// Skips white space and comments. Returns false at the end of the text.
  bool skip_space() {
    for (bool in_comment = false; position_ < input_.size(); ++position_) {
      const char next = input_.at(position_);
      in_comment = next == '#' || (in_comment && next != '\r' && next != '\n');
      if (!in_comment && !ascii::is_space(next)) return true;
    }
    return false;
  }

  [[noreturn]] void throw_error(std::string message, DiagnosticCode code = DiagnosticCode::Data) const {
    input_.throw_error_at(position_, std::move(message), code);
  }

  Input& input_;
  std::size_t position_ = 0;
  std::size_t implicit_element_count_ = 0;
};

}  // namespace

Data read_r_dump(Input& input) { return RDumpParser(input).parse_assignments(); }

}  // namespace ppc::data
