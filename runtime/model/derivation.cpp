#include "runtime/model/derivation.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/lower/storage.h"
#include "runtime/model/factor_graph.h"
#include "support/fork_guard.h"

namespace ppc {
namespace {

constexpr std::pair<std::string_view, bool Derivation::*> kDerivationSuffixes[] = {
    {"+log_lik", &Derivation::log_lik},
    {"+replicate", &Derivation::replicate},
    {"+prior", &Derivation::prior},
    {"+hold_out", &Derivation::hold_out},
    {"+omit_generated", &Derivation::omit_generated}};

bool is_wholly_missing(const DataValue& value) {
  return value.invalid_count > 0 && value.invalid_count == value.reals.size() &&
         std::ranges::none_of(value.invalid_elements, &DataValue::InvalidElement::is_text);
}

}  // namespace

std::string Derivation::format() const {
  std::string text;
  for (const auto& [suffix, member] : kDerivationSuffixes) {
    if (this->*member) text += suffix;
  }
  return text;
}

Derivation Derivation::from_fingerprint(std::string_view fingerprint) {
  Derivation derivation;
  for (const auto& [suffix, member] : kDerivationSuffixes) derivation.*member = fingerprint.contains(suffix);
  return derivation;
}

namespace model {

std::optional<derive::DerivedProgram> derive_for_data(const ast::Program& original,
                                                      const Derivation& derivation, Data& data) {
  if (derivation == Derivation{}) return std::nullopt;
  std::set<std::string> given_names;
  for (const auto& [name, value] : data) {
    if (!is_wholly_missing(value)) given_names.insert(name.substr(0, name.find('.')));
  }
  const ForkGuard guard;
  derive::DerivedProgram derived = derive::derive_program(original, derivation, given_names);
  for (const ast::Declaration* declaration : lower::declarations(derived.program.transformed_data)) {
    if (!given_names.contains(declaration->variable->name)) data.erase(declaration->variable->name);
  }
  return derived;
}

void require_proper_prior(const derive::DerivedProgram& derived, const BoundProgram& bound) {
  std::vector<Diagnostic> errors;
  const auto check_count = [&](const ast::Variable& parameter, std::size_t constrained_count) {
    const std::string& name = parameter.name;
    const std::size_t count =
        std::ranges::find(bound.get_variables(), name, &OutputVariable::name)->column_count;
    if (constrained_count >= count) return;
    const std::string part = constrained_count == 0
                                 ? ""
                                 : fmt::format("{} of the {} elements of ", count - constrained_count, count);
    errors.push_back(make_diagnostic(
        Severity::Error, DiagnosticCode::Program, parameter.span,
        fmt::format("the prior of {}`{}` is flat and unbounded, so it is improper and cannot be sampled",
                    part, name),
        fmt::format("add `{}{} ~ ...` to the model block, or declare both of its bounds", name,
                    part.empty() ? "" : "[...]")));
  };
  for (const ast::Variable* parameter : derived.improper_parameters) check_count(*parameter, 0);
  if (!derived.partly_constrained_parameters.empty()) {
    const ForkGuard guard;
    if (const auto graph = build_factor_graph(bound, bound.get_options().cancel)) {
      for (const ast::Variable* parameter : derived.partly_constrained_parameters)
        check_count(*parameter, graph->count_variates(parameter->name).size());
    }
  }
  if (!errors.empty()) throw Error(std::move(errors));
}

}  // namespace model
}  // namespace ppc
