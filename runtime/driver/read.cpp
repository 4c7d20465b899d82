#include <algorithm>

#include "ppc/posterior.h"
#include "runtime/storage/chain_file.h"
#include "runtime/storage/sampler_columns.h"
#include "support/parallel.h"

namespace ppc {
namespace {

/// The inverse of `element_name`.
std::string to_column_name(std::string name) {
  std::erase(name, ']');
  for (char& c : name) c = c == '.' ? ':' : c == '[' || c == ',' ? '.' : c;
  return name;
}

std::vector<std::string> list_method_columns(const Fit& fit) {
  std::vector<std::string> columns =
      storage::read_chain_file(fit.files.front(), {.variables = {fit.names.front()}}, [](auto) {}).columns;
  std::erase_if(columns, std::not_fn(is_method_column));
  return columns;
}

/// Reads the method's columns of the chain `index`, and derives its metadata from them and from the header.
void read_method_columns(const std::filesystem::path& path, std::span<const std::string> method_columns,
                         std::size_t index, Posterior& posterior) {
  std::vector<double> values;
  const storage::ChainFile file =
      storage::read_chain_file(path, {.variables = {method_columns.begin(), method_columns.end()}},
                               [&](auto row) { values.append_range(row); });
  PosteriorChain& chain = posterior.chains[index];
  chain.seed = storage::get_number(file.settings, "seed", chain.seed);
  chain.id = storage::get_number(file.settings, "id", static_cast<int>(index) + 1);
  chain.report.warmup = storage::get_number(file.settings, "num_warmup", 0);
  const std::size_t length = posterior.length();
  if (file.rows < length) throw Error(DiagnosticCode::File, path.string() + " changed while it was read");
  chain.report.draws = static_cast<int>(length);
  const bool is_nuts = std::ranges::equal(method_columns, kSamplerColumns);
  // Of an optimization, only the last row counts.
  const auto rows = std::span(values).last(file.rows * method_columns.size());
  for (std::size_t draw = 0; draw < length; ++draw) {
    const auto row = rows.subspan(draw * method_columns.size(), method_columns.size());
    std::ranges::copy(row, &posterior.values[(index * length + draw) * posterior.columns.size()]);
    if (is_nuts) chain.transitions.push_back(make_transition(row));
  }
  if (is_nuts) chain.tuning.step_size = chain.transitions.front().step_size;
}

}  // namespace

Posterior read_posterior(std::span<const std::filesystem::path> paths, const ReadOptions& options) {
  const Fit fit = read_fit(paths, options);
  const std::vector<std::string> method_columns = list_method_columns(fit);
  Posterior posterior{.settings = fit.settings,
                      .columns = method_columns,
                      .chains = std::vector<PosteriorChain>(fit.files.size())};
  posterior.settings.erase("seed");
  std::vector<std::size_t> selected;
  for (std::size_t i = 0; i < fit.names.size(); ++i) {
    if (is_method_column(fit.names[i])) continue;
    selected.push_back(i);
    posterior.columns.push_back(to_column_name(fit.names[i]));
  }
  const std::size_t width = posterior.columns.size();
  posterior.values.resize(fit.files.size() * fit.draws.length() * width);
  parallel_for(selected.size(), options.threads, [&](std::size_t i) {
    const std::vector<double> draws = fit.draws.column(selected[i]);
    for (std::size_t row = 0; row < draws.size(); ++row)
      posterior.values[row * width + method_columns.size() + i] = draws[row];
  });
  parallel_for(fit.files.size(), options.threads,
               [&](std::size_t i) { read_method_columns(fit.files[i], method_columns, i, posterior); });
  posterior.summaries = posterior.summarize(options.threads, kSummaryProbabilities);
  const bool has_same_columns = posterior.names() == fit.names;
  posterior.verdict = compute_verdict(
      fit, std::span(posterior.summaries).first(has_same_columns ? fit.names.size() : 0), options.threads);
  for (const std::string& note : fit.notes)
    posterior.verdict.findings.push_back(
        {"reading", note, "check that these are the files that you meant", {}, /*serious=*/false});
  return posterior;
}

}  // namespace ppc
