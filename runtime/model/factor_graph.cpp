#include "runtime/model/factor_graph.h"

#include <fmt/format.h>

#include <ranges>

#include "ppc/stan_csv.h"
#include "runtime/model/columns.h"
#include "runtime/model/states.h"

namespace ppc::model {
namespace {

std::string join_abridged(std::vector<std::string> names) {
  constexpr std::size_t kMaxNameCount = 12;
  if (names.size() > kMaxNameCount) {
    names[kMaxNameCount - 1] = fmt::format("and {} more", names.size() - kMaxNameCount + 1);
    names.resize(kMaxNameCount);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string format_variate(const factors::Variate& variate) {
  if (variate.indices.empty()) return std::string(variate.name);
  const auto subscripts =
      variate.indices | std::views::transform([](std::int64_t index) { return index + 1; });
  return fmt::format("{}[{}]", variate.name, fmt::join(subscripts, ", "));
}

}  // namespace

std::unique_ptr<factors::FactorGraph> build_factor_graph(const BoundProgram& program,
                                                         const std::atomic<bool>* cancel) {
  std::unique_ptr<factors::FactorGraph> graph;
  const auto lower = [&] {
    return lower::lower_density(program.get_program(), program.get_storage(), {.mark_variates = true});
  };
  try {
    process_module(lower, [&](lower::Lowered& density) {
      graph = std::make_unique<factors::FactorGraph>(
          std::move(density), factors::Domains{get_lower_states(program), get_upper_states(program)}, cancel);
    });
  } catch (const factors::TraceFailure&) {
    return nullptr;
  }
  return graph;
}

std::string format_factor_graph(const BoundProgram& program, const std::atomic<bool>* cancel) {
  const std::unique_ptr<factors::FactorGraph> graph = build_factor_graph(program, cancel);
  if (!graph) return "// factors: the analysis cannot follow this program\n";
  const std::vector<std::string> coordinates =
      get_coordinate_names(program.get_program(), program.get_storage(), NameOrder::Point);
  std::string text = fmt::format("// factors: {}\n", graph->get_factors().size());
  for (const factors::Factor& factor : graph->get_factors()) {
    const factors::ParameterScope scope = graph->find_scope({&factor, 1});
    std::vector<std::string> names;
    names.reserve(scope.coordinates.size() + scope.states.size());
    for (const std::int64_t coordinate : scope.coordinates)
      names.push_back(element_name(coordinates[coordinate]));
    for (const factors::Variable state : scope.states) names.push_back(format_state_name(program, state));
    const std::string variates =
        join_abridged({std::from_range, factor.variates | std::views::transform(format_variate)});
    text += fmt::format(
        "line {}: {} <- {}\n", resolve_span(*factor.span).line,
        factor.distribution.empty() ? "target" : fmt::format("{}({})", factor.distribution, variates),
        names.empty() ? "data" : join_abridged(std::move(names)));
  }
  return text;
}

}  // namespace ppc::model
