#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "ppc/stan_csv.h"
#include "support/json_writer.h"

namespace ppc {
namespace {

/// A number, or the elements of an array or tuple.
struct ValueNode {
  double value = 0;
  std::vector<ValueNode> children;
  bool is_tuple = false;

  /// Returns the descendant that the suffix of a column name selects, such as `.2:1.real`.
  ValueNode& at(std::string_view path) {
    if (path.empty()) return *this;
    is_tuple = path.front() == ':';
    const std::string_view step = path.substr(1, path.find_first_of(".:", 1) - 1);
    std::size_t index = step == "imag" ? 2 : 1;
    std::from_chars(std::to_address(step.begin()), std::to_address(step.end()), index);
    children.resize(std::max(children.size(), index));
    return children[index - 1].at(path.substr(1 + step.size()));
  }

  void write(std::string& text) const {
    if (children.empty()) {
      text += format_json_number(value);
      return;
    }
    text += is_tuple ? '{' : '[';
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (i > 0) text += ", ";
      if (is_tuple) text += fmt::format("\"{}\": ", i + 1);
      children[i].write(text);
    }
    text += is_tuple ? '}' : ']';
  }
};

}  // namespace

std::string format_values_json(std::span<const std::string> columns, std::span<const double> values) {
  const auto variable = [&](std::size_t i) {
    return std::string_view(columns[i]).substr(0, columns[i].find_first_of(".:"));
  };
  std::string text = "{";
  for (std::size_t i = 0; i < columns.size();) {
    const std::string_view name = variable(i);
    text += fmt::format("{}\n  \"{}\": ", i > 0 ? "," : "", name);
    ValueNode root;
    for (; i < columns.size() && variable(i) == name; ++i) {
      root.at(std::string_view(columns[i]).substr(name.size())).value = values[i];
    }
    root.write(text);
  }
  return text + "\n}\n";
}

}  // namespace ppc
