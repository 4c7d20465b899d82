#include "runtime/driver/draw_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ppc/model.h"
#include "ppc/stan_csv.h"
#include "runtime/mcmc/options.h"

namespace ppc {

std::vector<std::string> DrawSource::get_saved_column_names() const {
  return {std::from_range, std::views::transform(saved_columns, [&](std::size_t i) { return columns[i]; })};
}

std::size_t DrawSource::count_saved_parameters() const {
  return std::ranges::lower_bound(saved_columns, parameter_count) - saved_columns.begin();
}

DrawSource select_variables(const Model& model, const std::vector<std::string>& keep) {
  DrawSource source{.columns = model.column_names(),
                    .parameter_count = model.column_count(Block::Parameters)};
  std::vector<std::string> known_names{"lp__"};
  for (const OutputVariable& variable : model.variables()) {
    known_names.push_back(variable.name);
    if (!keep.empty() && !std::ranges::contains(keep, variable.name)) continue;
    for (std::size_t i = 0; i < variable.column_count; ++i)
      source.saved_columns.push_back(variable.first_column + i);
  }
  for (const std::string& name : keep) {
    if (std::ranges::contains(known_names, name)) continue;
    throw Error(DiagnosticCode::Argument,
                fmt::format("cannot keep `{}`, which is not an output variable", name),
                fmt::format("choose from {}", fmt::join(known_names, ", ")));
  }
  return source;
}

DrawSource make_draw_source(const Model& model, const RunOptions& options) {
  mcmc::check(options);
  DrawSource source = select_variables(model, options.keep);
  source.has_trajectories = model.dimension() > 0;
  source.sample = [&](const SampleCallbacks& callbacks) { return sample(model, options, callbacks); };
  return source;
}

std::vector<std::string> get_saved_names(const Model& model, const std::vector<std::string>& keep) {
  const DrawSource source = select_variables(model, keep);
  std::vector<std::string> names{"lp__"};
  for (const std::size_t column : source.saved_columns) names.push_back(element_name(source.columns[column]));
  return names;
}

}  // namespace ppc
