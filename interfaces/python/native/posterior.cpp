#include "ppc/posterior.h"

#include <algorithm>

#include "interfaces/python/native/module.h"
#include "ppc/loo.h"
#include "ppc/report.h"

namespace ppc::python {
namespace {

namespace fs = std::filesystem;

std::int64_t signed_size(std::size_t size) { return static_cast<std::int64_t>(size); }

/// Calls `visit` with the key and a reference for each field of `chain` that is pickled unchanged.
void visit_chain(auto& chain, const auto& visit) {
  visit("seed", chain.seed);
  visit("id", chain.id);
  visit("step_size", chain.tuning.step_size);
  visit("inverse_metric", chain.tuning.inverse_metric_diagonal);
  visit("dense_inverse_metric", chain.tuning.inverse_metric_dense);
  visit("metric_rank", chain.tuning.metric_rank);
  visit("warmup", chain.report.warmup);
  visit("draws", chain.report.draws);
  visit("warmup_seconds", chain.report.warmup_seconds);
  visit("sampling_seconds", chain.report.sampling_seconds);
  visit("restarts", chain.report.restarts);
  visit("rejections", chain.report.rejections.count);
  visit("failed_generations", chain.report.failed_generations);
  visit("first_failed_generation", chain.report.first_failed_generation);
}

void visit_posterior(auto& posterior, const auto& visit) {
  visit("settings", posterior.settings);
  visit("parameter_count", posterior.parameter_count);
  visit("pareto_k", posterior.pareto_k);
  visit("cancelled", posterior.cancelled);
  visit("rejection_cause", posterior.rejection_cause);
  visit("judged_draws", posterior.verdict.draws);
  visit("divergences", posterior.verdict.divergences);
}

struct Writer {
  void operator()(const char* name, const auto& field) const { state[name] = field; }
  void operator()(const char* name, const std::string& field) const { state[name] = to_str(field); }
  void operator()(const char* name, const decltype(Posterior::settings)& field) const {
    nb::dict settings;
    for (const auto& [key, value] : field) settings[to_str(key)] = to_str(value);
    state[name] = settings;
  }
  void operator()(const char* name, const std::vector<double>& field) const {
    state[name] = copy_to_array(field);
  }
  nb::dict state;
};

struct Reader {
  template <class T>
  void operator()(const char* name, T& field) const {
    field = nb::cast<T>(state[name]);
  }
  void operator()(const char* name, std::vector<double>& field) const { field = to_value(state[name]).reals; }
  nb::handle state;
};

/// The fields of each transition that the verdict needs: depth, divergence and energy.
constexpr std::size_t kTransitionFieldCount = 3;

nb::dict get_chain_state(const PosteriorChain& chain, std::size_t width, nb::handle owner) {
  const Writer writer;
  visit_chain(chain, writer);
  writer("reparameterization", chain.report.reparameterization);
  std::vector<double> transition_fields;
  for (const Transition& t : chain.transitions)
    transition_fields.insert(transition_fields.end(),
                             {static_cast<double>(t.depth), t.divergent ? 1.0 : 0.0, t.energy});
  writer("health", transition_fields);
  const std::array shape{signed_size(chain.warmup_values.size() / width), signed_size(width)};
  writer.state["warmup_values"] = view_as_array(chain.warmup_values.data(), shape, owner);
  return writer.state;
}

PosteriorChain restore_chain(nb::handle state) {
  PosteriorChain chain;
  const Reader reader{state};
  visit_chain(chain, reader);
  // Pickles of 0.1.0 lack it.
  if (nb::cast<nb::dict>(state).contains("reparameterization"))
    reader("reparameterization", chain.report.reparameterization);
  reader("warmup_values", chain.warmup_values);
  std::vector<double> transition_fields;
  reader("health", transition_fields);
  for (std::size_t i = 0; i + kTransitionFieldCount <= transition_fields.size(); i += kTransitionFieldCount)
    chain.transitions.push_back({.depth = static_cast<int>(transition_fields[i]),
                                 .divergent = transition_fields[i + 1] != 0,
                                 .energy = transition_fields[i + 2]});
  return chain;
}

/// Returns everything but the column names, as built-in types and arrays. The draws are views.
nb::dict get_state(nb::handle owner) {
  const auto& self = nb::cast<const Posterior&>(owner);
  const Writer writer;
  visit_posterior(self, writer);
  nb::list chains;
  for (const PosteriorChain& chain : self.chains)
    chains.append(get_chain_state(chain, self.columns.size(), owner));
  writer("chains", chains);
  // Pickles store the flags of the command line, which `parse_finding_help` reads.
  writer("findings", to_list(self.verdict.findings, format_flag));
  const std::array shape{std::ssize(self.chains), signed_size(self.length()), std::ssize(self.columns)};
  writer("values", view_as_array(self.values.data(), shape, owner));
  return writer.state;
}

Posterior from_state(const nb::dict& state, const std::vector<std::string>& columns) {
  Posterior posterior{.columns = columns};
  visit_posterior(posterior, Reader{state});
  for (const nb::handle chain : state["chains"]) posterior.chains.push_back(restore_chain(chain));
  for (const nb::handle f : state["findings"]) {
    posterior.verdict.findings.push_back({nb::cast<std::string>(f[0]), nb::cast<std::string>(f[1]),
                                          parse_finding_help(nb::cast<std::string>(f[2])),
                                          nb::cast<std::vector<std::string>>(f[3]), nb::cast<bool>(f[4])});
  }
  posterior.verdict.chains = posterior.chains.size();
  DataValue values = to_value(state["values"]);
  if (values.shape.size() != 3 || values.shape[0] != std::ssize(posterior.chains) ||
      values.shape[2] != std::ssize(columns))
    throw Error(DiagnosticCode::File, "this pickled fit is corrupt");
  posterior.values = std::move(values.reals);
  return posterior;
}

/// Returns the stored summaries, or computes them if there are none or `probabilities` are not the default.
std::vector<Summary> get_summaries(const Posterior& self, std::span<const double> probabilities) {
  if (!self.summaries.empty() && std::ranges::equal(probabilities, kSummaryProbabilities))
    return self.summaries;
  return run_without_gil([&] { return self.summarize(0, probabilities); });
}

/// Returns a row for each of `names()`.
nb::object get_summary_rows(const Posterior& self, const std::vector<double>& probabilities) {
  const std::vector<Summary> summaries = get_summaries(self, probabilities);
  std::vector<double> cells;
  for (const Summary& s : summaries) {
    cells.insert(cells.end(), {s.mean, s.mcse, s.sd});
    cells.append_range(s.quantiles);
    cells.insert(cells.end(), {s.ess_bulk, s.ess_tail, s.rhat});
  }
  return copy_to_array(cells, std::array{std::ssize(summaries), std::ssize(probabilities) + 6});
}

nb::str format_table(const Posterior& self) {
  return to_str(summary_table(self.names(), get_summaries(self, kSummaryProbabilities), {.abridge = true}));
}

nb::str render_page(const Posterior& self, const std::string& title, const std::string& source,
                    const Values& values, const std::map<std::string, std::string>& overlays,
                    const std::vector<std::string>& offered) {
  return to_str(run_without_gil(
      [&] { return render_report(self.fit(), {title, source, values.data, overlays, offered}); }));
}

/// Returns a row for each run, best first, and the findings.
nb::tuple compare_fits(const std::vector<std::string>& names, const std::vector<const Posterior*>& posteriors,
                       const std::string& variable) {
  const Comparison comparison = run_without_gil([&] {
    std::vector<Fit> fits;
    fits.reserve(posteriors.size());
    for (const Posterior* posterior : posteriors) fits.push_back(posterior->fit({&variable, 1}));
    return compare(names, fits);
  });
  nb::list rows;
  for (const auto& [name, loo, difference] : comparison.runs) {
    rows.append(nb::make_tuple(name, loo.elpd.value, loo.elpd.se, loo.effective_parameters.value,
                               difference.value, difference.se, copy_to_array(loo.pointwise_elpd),
                               copy_to_array(loo.pareto_k)));
  }
  return nb::make_tuple(rows, to_list(comparison.findings));
}

}  // namespace

void bind_posterior(nb::module_& module) {
  nb::class_<Posterior>(module, "Posterior")
      .def("state", get_state)
      .def("columns", [](const Posterior& self) { return self.columns; })
      .def("own_columns",
           [](const Posterior& self) {
             return std::vector(self.columns.begin(), self.columns.begin() + self.count_method_columns());
           })
      .def("findings", [](const Posterior& self) { return to_list(self.verdict.findings); })
      .def("names", &Posterior::names)
      .def("summary", get_summary_rows)
      .def("table", format_table)
      .def("page", render_page)
      .def("save", [](const Posterior& self, const fs::path& directory) {
        return run_without_gil([&] { return save(self, directory); });
      });
  module.def("from_state", from_state);
  module.def("compare", compare_fits);
  module.def("merge", [](const std::vector<const Posterior*>& parts) {
    return run_without_gil([&] { return merge(parts); });
  });
  module.def("read_posterior",
             [](const std::vector<fs::path>& paths, const std::vector<std::string>& variables) {
               return run_without_gil([&] { return read_posterior(paths, {variables}); });
             });
}

}  // namespace ppc::python
