#include <fmt/format.h>

#include <ranges>

#include "ppc/stan_csv.h"
#include "runtime/driver/memory_sink.h"
#include "runtime/driver/posterior.h"
#include "runtime/mcmc/options.h"
#include "runtime/storage/sampler_columns.h"

namespace ppc {
namespace {

Posterior sample_into_memory(const DrawSource& source, const RunOptions& options,
                             const RunCallbacks& callbacks) {
  Posterior posterior{.settings = {{"method", "sample"},
                                   {"thin", fmt::to_string(options.thin)},
                                   {"max_depth", fmt::to_string(options.max_depth)},
                                   {"delta", fmt::to_string(options.target_acceptance)},
                                   {"adaptation", std::string(get_adaptation_name(options.adaptation))}}};
  for (const std::string_view name : get_sampler_columns(source.has_trajectories))
    posterior.columns.emplace_back(name);
  posterior.columns.append_range(source.get_saved_column_names());
  MemorySink sink(posterior, source, options);
  static_cast<FitSummary&>(posterior) = run_driver(source, options, sink, callbacks);
  return posterior;
}

}  // namespace

Posterior sample_posterior(const Model& model, const RunOptions& options, const RunCallbacks& callbacks) {
  Posterior posterior = sample_into_memory(make_draw_source(model, options), options, callbacks);
  set_model_settings(model, posterior);
  return posterior;
}

Posterior sample_posterior(const std::function<Density&(int chain)>& get_density, const RunOptions& options,
                           const RunCallbacks& callbacks) {
  if (!options.keep.empty() || !options.inits.empty())
    throw Error(DiagnosticCode::Argument, "a density without a model has no variables to keep or initialize");
  mcmc::check(options);
  Density& first = get_density(0);
  const auto get_each_once = [&](int chain) -> Density& { return chain == 0 ? first : get_density(chain); };
  const std::vector<std::string> columns = make_coordinate_names(first.dimension());
  const DrawSource source{
      .columns = columns,
      .parameter_count = columns.size(),
      .saved_columns = {std::from_range, std::views::iota(0UZ, columns.size())},
      .has_trajectories = !columns.empty(),
      .sample = [&](const SampleCallbacks& inner) { return sample(get_each_once, options, inner); },
      .values = &Draw::point};
  return sample_into_memory(source, options, callbacks);
}

}  // namespace ppc
