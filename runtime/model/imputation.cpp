#include "runtime/model/imputation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "compiler/frontend/frontend.h"
#include "ppc/error.h"
#include "ppc/stan_csv.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"
#include "runtime/model/columns.h"
#include "runtime/model/factor_graph.h"
#include "runtime/model/inputs_declared.h"
#include "runtime/model/states.h"
#include "support/fork_guard.h"

namespace ppc::model {
namespace {

/// Returns the parameters that some distribution is applied to. A statement that calls no density may be one
/// written out, so all that it reads counts.
factors::ParameterScope find_distributed_parameters(const factors::FactorGraph& graph) {
  const auto get_statement = [](const factors::Factor& factor) { return factor.span->text().data(); };
  std::set<const char*> density_statements;
  for (const factors::Factor& factor : graph.get_factors()) {
    if (!factor.distribution.empty()) density_statements.insert(get_statement(factor));
  }
  std::vector<factors::Scalar> values(std::from_range, graph.get_variate_values());
  for (const factors::Factor& factor : graph.get_factors()) {
    if (!density_statements.contains(get_statement(factor))) values.push_back(factor.term);
  }
  return graph.find_scope(values);
}

Diagnostic make_undistributed_error(const ast::Variable& variable, const std::vector<std::string>& elements) {
  const bool is_single = elements.size() == 1;
  return make_diagnostic(
      Severity::Error, DiagnosticCode::Data, variable.span,
      fmt::format("{} {} missing, but no statement gives {} a distribution",
                  data::format_truncated_list(elements), is_single ? "is" : "are", is_single ? "it" : "them"),
      fmt::format("add one to the model block, as in `{} ~ {}(...)`", variable.name,
                  variable.type.base == ast::Base::Int ? "discrete_range" : "normal"));
}

}  // namespace

std::optional<ast::Program> read_imputing_program(const ast::Program& program,
                                                  const HostFunctions& host_functions, const Data& data,
                                                  const Derivation& derivation) {
  FrontendOptions options{.host_functions = &host_functions};
  for (const auto& [name, value] : data) {
    if (data::count_imputed_elements(value) > 0) options.imputed.push_back(name.substr(0, name.find('.')));
  }
  if (options.imputed.empty()) return std::nullopt;
  if (derivation != Derivation{}) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("cannot derive a log likelihood, replicates or a prior while `{}` is imputed, "
                            "since its terms are "
                            "partly observations and partly a prior",
                            options.imputed.front()),
                {"compute them in generated quantities, or use ", OptionReference{Option::DropIncomplete},
                 " instead"});
  }
  options.included.emplace();
  for (const auto& file : program.files | std::views::drop(1)) options.included->push_back(*file);
  const ForkGuard guard;
  return read_program(*program.files.front(), options);
}

void mark_imputed_values(const ast::Program& program, Data& data) {
  for (const DeclaredInput& input : get_declared_inputs(program)) {
    if (!input.variable->is_imputed) continue;
    DataValue& value = data.at(input.name);
    value.is_imputed = true;
    if (value.integers.empty()) continue;
    std::ranges::replace(value.reals, static_cast<double>(lower::kMissingInteger), std::nan(""));
    if (std::ranges::none_of(value.reals, [](double x) { return std::abs(x) >= 0x1p53; }))
      value.integers.clear();
  }
}

void require_imputed_distributions(const BoundProgram& program) {
  const lower::Storage& storage = program.get_storage();
  if (!storage.has_imputed_data()) return;
  const ForkGuard guard;
  const auto graph = build_factor_graph(program, program.get_options().cancel);
  if (!graph) return;
  const factors::ParameterScope scope = find_distributed_parameters(*graph);
  std::map<std::string, std::vector<std::string>, std::less<>> undistributed;
  const auto add_element = [&](const std::string& element) {
    undistributed[element.substr(0, element.find('['))].push_back(element);
  };
  const auto coordinates = get_coordinate_names(program.get_program(), storage, NameOrder::Point);
  for (std::int64_t i = 0; i < std::ssize(coordinates); ++i) {
    if (!std::ranges::binary_search(scope.coordinates, i)) add_element(element_name(coordinates[i]));
  }
  const std::span lower_states = get_lower_states(program);
  const std::span upper_states = get_upper_states(program);
  for (std::size_t i = 0; i < lower_states.size(); ++i) {
    if (lower_states[i] < upper_states[i] &&
        !std::ranges::binary_search(scope.states, static_cast<factors::Variable>(i)))
      add_element(format_state_name(program, i));
  }
  std::vector<Diagnostic> errors;
  for (const DeclaredInput& input : get_declared_inputs(program.get_program())) {
    if (const auto found = undistributed.find(input.name); found != undistributed.end())
      errors.push_back(make_undistributed_error(*input.variable, found->second));
  }
  if (!errors.empty()) throw Error(std::move(errors));
}

}  // namespace ppc::model
