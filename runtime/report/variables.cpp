#include "runtime/report/variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/data/values.h"

namespace ppc::report {
namespace {

bool can_overlay(const DataValue& data, const Variable& variable) {
  return variable.is_vector && data.error_message.empty() && data.invalid_elements.empty() &&
         data.shape.size() == 1 && data.reals.size() == variable.size;
}

void set_overlay(std::span<Variable> variables, const std::string& name, const std::string& data_name,
                 const Data& data) {
  const auto fail = [&](std::string_view reason) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("cannot draw `{}` over `{}`: {}", data_name, name, reason));
  };
  const auto variable = std::ranges::find(variables, name, &Variable::name);
  if (variable == variables.end() || !variable->is_vector)
    fail(fmt::format("the draws have no vector `{}`", name));
  const auto found = data.find(data_name);
  if (found == data.end())
    fail(data.empty() ? "no data were given" : fmt::format("the data have no `{}`", data_name));
  if (const auto error = data::describe_first_error(data_name, found->second)) fail(*error);
  if (!can_overlay(found->second, *variable)) {
    fail(fmt::format("one has {} elements, and the other has the shape [{}]", variable->size,
                     fmt::join(found->second.shape, ", ")));
  }
  variable->overlay = data_name;
}

}  // namespace

std::vector<Variable> group_variables(std::span<const std::string> names, const ReportOptions& options) {
  std::vector<Variable> variables;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (variables.empty() || variables.back().name != get_variable_name(names[i]))
      variables.push_back({.name = std::string(get_variable_name(names[i])), .first = i, .is_vector = true});
    Variable& variable = variables.back();
    if (names[i] != fmt::format("{}[{}]", variable.name, ++variable.size)) variable.is_vector = false;
  }
  for (Variable& variable : variables) {
    if (variable.size == 1) variable.is_vector = false;
    if (!variable.name.ends_with("_pred") && !variable.name.ends_with("_rep")) continue;
    const auto found = options.data.find(variable.name.substr(0, variable.name.rfind('_')));
    if (found != options.data.end() && can_overlay(found->second, variable)) variable.overlay = found->first;
  }
  for (const auto& [name, data_name] : options.overlays)
    set_overlay(variables, name, data_name, options.data);
  return variables;
}

std::set<std::string> select_embedded_data(std::span<const Variable> variables,
                                           const ReportOptions& options) {
  std::set<std::string> names(options.offered.begin(), options.offered.end());
  for (const std::string& name : names) {
    const auto found = options.data.find(name);
    if (found == options.data.end())
      throw Error(DiagnosticCode::Argument, fmt::format("the report's data have no `{}`", name));
    if (std::ranges::none_of(variables, [&](const Variable& v) { return can_overlay(found->second, v); })) {
      throw Error(
          DiagnosticCode::Argument,
          fmt::format("cannot draw `{}`: it must be a vector of numbers, as long as a vector of the draws",
                      name));
    }
  }
  for (const Variable& variable : variables) {
    if (!variable.overlay.empty()) names.insert(variable.overlay);
  }
  return names;
}

}  // namespace ppc::report
