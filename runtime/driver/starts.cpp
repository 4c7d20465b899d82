// Initial values and parameter values that a caller passes by name.
#include <fmt/format.h>

#include <algorithm>

#include "ppc/methods.h"

namespace ppc {
namespace {

/// Initial values are often an earlier draw, so they may include any output variable, and any name that ends
/// in `__`, which is metadata.
bool is_known(const Model& model, std::string_view name) {
  return name.ends_with("__") ||
         std::ranges::contains(model.variables(), get_variable_name(name), &OutputVariable::name);
}

}  // namespace

std::vector<std::string> unused_starts(const Model& model, const Data& starts) {
  std::vector<std::string> warnings;
  for (const auto& [name, value] : starts) {
    if (is_known(model, name)) continue;
    warnings.push_back(format_diagnostic(
        {.severity = Severity::Warning,
         .code = DiagnosticCode::Data,
         .span = {.file = value.origin},
         .message = fmt::format("the model has no parameter `{}`, so this initial value is ignored", name)}));
  }
  return warnings;
}

void check_starts(const Model& model, const Data& starts) {
  for (const auto& [name, value] : starts) {
    if (!is_known(model, name))
      throw Error(DiagnosticCode::Data, fmt::format("the model has no parameter `{}` to initialize", name));
  }
}

std::vector<double> unconstrain_parameters(const Model& model, const Data& parameters, PointForm form) {
  const bool is_extended = form == PointForm::Extended;
  for (const OutputVariable& variable : model.variables()) {
    for (const OutputArray& array : variable.arrays) {
      const bool needed = variable.block == Block::Parameters && !std::ranges::contains(array.shape, 0) &&
                          (is_extended || !array.is_integer);
      if (needed && !parameters.contains(array.name))
        throw Error(DiagnosticCode::Data, fmt::format("the parameter `{}` has no value", array.name));
    }
  }
  std::vector<double> point(model.dimension() + (is_extended ? model.integer_count() : 0));
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  if (evaluator->unconstrain(parameters, point)) throw Error(evaluator->get_last_failure());
  return point;
}

}  // namespace ppc
