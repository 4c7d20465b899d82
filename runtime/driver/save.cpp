#include <fmt/format.h>

#include <algorithm>

#include "ppc/posterior.h"
#include "ppc/stan_csv.h"
#include "runtime/storage/file_lock.h"
#include "runtime/storage/header_values.h"
#include "runtime/storage/sampler_columns.h"
#include "runtime/storage/verdict_json.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;
using storage::get_text;

fs::path save_approximation(const Posterior& posterior, const fs::path& directory) {
  CsvHeader header{.model = get_text(posterior.settings, "model"),
                   .model_fingerprint = get_text(posterior.settings, "model_fingerprint"),
                   .data_fingerprint = get_text(posterior.settings, "data_fingerprint"),
                   .data_encoding = get_text(posterior.settings, "data_encoding")};
  Settings method;
  for (const auto& [key, value] : posterior.settings) {
    if (key != "method" && key != "model" && key != "data_encoding" && !key.ends_with("_fingerprint"))
      method.push_back({key, value});
  }
  header.settings = {choice("method", get_text(posterior.settings, "method"), method),
                     {"id", posterior.chains.front().id},
                     group("random", {{"seed", fmt::to_string(posterior.chains.front().seed)}})};
  fs::path destination = directory / kApproximationFile;
  const FileLock lock({destination});
  lock.check_empty();
  // A partial file cannot be resumed and would look complete, so it is written under a temporary name.
  CsvFile file(fs::path(destination) += ".part", {.replace = true});
  try {
    file.begin(header, "", posterior.columns);
    for (std::size_t chain = 0; chain < posterior.chains.size(); ++chain) {
      for (std::size_t i = 0; i < posterior.length(); ++i) file.write_row({}, posterior.row(chain, i));
    }
    file.close();
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove(file.path(), ignored);
    throw;
  }
  fs::rename(file.path(), destination);
  return destination;
}

CsvLayout make_csv_layout(const Posterior& posterior, const PosteriorChain& chain) {
  const std::size_t leading = posterior.count_method_columns();
  const std::string model = get_text(posterior.settings, "model");
  CsvLayout layout{
      .model = model.substr(0, model.rfind("_model")),
      .model_fingerprint = get_text(posterior.settings, "model_fingerprint"),
      .data_fingerprint = get_text(posterior.settings, "data_fingerprint"),
      .data_encoding = get_text(posterior.settings, "data_encoding"),
      .thinning = {storage::get_thinning_period(posterior.settings), !chain.warmup_values.empty()},
      .has_parameters = leading == kSamplerColumns.size(),
      .columns = {posterior.columns.begin() + leading, posterior.columns.end()}};
  SampleOptions& options = layout.options;
  options.seed = chain.seed;
  options.warmup = chain.report.warmup;
  options.draws = std::max(static_cast<int>(chain.transitions.size()),
                           layout.thinning.count_draws(static_cast<int>(posterior.length())));
  options.max_depth = storage::get_number(posterior.settings, "max_depth", options.max_depth);
  options.target_acceptance = storage::get_number(posterior.settings, "delta", options.target_acceptance);
  options.adaptation = Adaptation::Stan;  // The default for CmdStan's files, which do not record it.
  for (const Adaptation adaptation : {Adaptation::Pooled, Adaptation::None}) {
    if (get_adaptation_name(adaptation) == get_text(posterior.settings, "adaptation"))
      options.adaptation = adaptation;
  }
  if (!chain.tuning.inverse_metric_dense.empty()) options.metric = MetricForm::Dense;
  return layout;
}

/// Replays every iteration to the writer, in the sampler's order.
void save_chain(const Posterior& posterior, std::size_t index, const fs::path& file) {
  const PosteriorChain& chain = posterior.chains[index];
  const CsvLayout layout = make_csv_layout(posterior, chain);
  const std::size_t width = posterior.columns.size();
  const std::size_t leading = width - layout.columns.size();
  CsvWriter writer(file, layout, chain.id - 1);
  const auto replay = [&](bool warmup, int count, const double* rows) {
    for (Draw draw{.warmup = warmup}; draw.iteration < count; ++draw.iteration) {
      SavedValues values;
      if (layout.thinning.is_saved(draw)) {
        draw.transition = make_transition({rows, leading});
        values = std::span(rows + leading, width - leading);
        rows += width;
      }
      writer.write_draw(draw, values);
    }
  };
  replay(true, chain.report.warmup, chain.warmup_values.data());
  writer.write_tuning(chain.tuning);
  replay(false, layout.options.draws, posterior.row(index, 0).data());
  writer.close(layout.options.draws, chain.report.warmup_seconds, chain.report.sampling_seconds);
}

}  // namespace

std::vector<fs::path> save(const Posterior& posterior, const fs::path& directory) {
  if (posterior.length() == 0) throw Error(DiagnosticCode::Argument, "there are no draws to save");
  if (storage::is_approximate(posterior.settings)) return {save_approximation(posterior, directory)};
  std::vector<fs::path> files;
  for (std::size_t i = 0; i < posterior.chains.size(); ++i) {
    // Chains of different seeds may share an id.
    const int id = posterior.chains[i].id;
    const bool is_id_unique = std::ranges::count(posterior.chains, id, &PosteriorChain::id) == 1;
    const std::string name = is_id_unique ? fmt::format("chain_{}.csv", id)
                                          : fmt::format("chain_{}_{}.csv", id, posterior.chains[i].seed);
    files.push_back(directory / name);
  }
  const FileLock lock(files);
  lock.check_empty();
  for (std::size_t i = 0; i < files.size(); ++i) save_chain(posterior, i, files[i]);
  storage::write_saved_verdict(directory / storage::kVerdictFile, posterior.verdict, files);
  return files;
}

}  // namespace ppc
