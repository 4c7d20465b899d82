#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <map>
#include <ranges>

#include "compiler/derive/data_summaries.h"
#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "runtime/driver/csv_sink.h"
#include "runtime/driver/draw_source.h"
#include "runtime/driver/memory_sink.h"
#include "runtime/driver/posterior.h"
#include "runtime/mcmc/streams.h"
#include "runtime/model/model_access.h"
#include "runtime/storage/header_values.h"
#include "runtime/storage/verdict_json.h"
#include "support/parallel.h"

namespace ppc {
namespace {

/// Returns the draws in `fit` of each of the model's parameters.
std::vector<std::vector<double>> match_parameters(const Model& model, const Fit& fit) {
  const std::vector<std::string> variables = get_variable_names(model, Block::Parameters);
  if (variables.empty())
    throw Error(DiagnosticCode::Argument, "the model has no parameters to take from a run",
                "sample it instead");
  std::map<std::string, std::size_t> unmatched;
  for (std::size_t i = 0; i < fit.names.size(); ++i) {
    if (std::ranges::contains(variables, get_variable_name(fit.names[i]))) unmatched[fit.names[i]] = i;
  }
  std::vector<std::vector<double>> draws;
  for (const std::string& column :
       std::span(model.column_names()).first(model.column_count(Block::Parameters))) {
    const auto found = unmatched.extract(element_name(column));
    if (!found)
      throw Error(DiagnosticCode::Mismatch, fmt::format("the saved draws lack {}", element_name(column)));
    draws.push_back(fit.draws.column(found.mapped()));
  }
  if (!unmatched.empty()) {
    throw Error(DiagnosticCode::Mismatch,
                fmt::format("the saved draws have {}, which the model with these data lacks",
                            unmatched.begin()->first));
  }
  return draws;
}

std::vector<double> unconstrain_draw(Evaluator& evaluator, const std::vector<std::vector<double>>& parameters,
                                     std::size_t length, std::size_t index, std::size_t integer_count) {
  std::vector<double> row(
      std::from_range, std::views::transform(parameters, [&](const auto& column) { return column[index]; }));
  std::vector<double> point(evaluator.dimension() + integer_count);
  if (evaluator.unconstrain(row, point)) {
    const Diagnostic context{.code = DiagnosticCode::Mismatch,
                             .message = fmt::format("draw {} of chain {} is invalid for the model:",
                                                    index % length + 1, index / length + 1)};
    throw Error(std::vector{context, evaluator.get_last_failure()});
  }
  return point;
}

/// Adds a finding if the model's data are not those of `fit`, and its results depend on statistics of all
/// rows.
void check_data_summaries(const Model& model, const Fit& fit, Verdict& verdict) {
  const std::string fitted = fit.get_setting("data_fingerprint");
  if (fitted.empty() || fitted == model.data_fingerprint()) return;
  std::vector<std::string> descriptions;
  std::vector<std::string> names;
  for (const auto& [span, variable] :
       derive::find_data_summaries(ModelAccess::get_bound_program(model).get_program())) {
    const Span location = resolve_span(span);
    const bool is_named = !variable->name.ends_with("__");
    if (is_named) names.push_back(variable->name);
    descriptions.push_back(fmt::format("`{}`{} at {}:{}:{}", span.text(),
                                       is_named ? " for " + variable->name : "", location.file, location.line,
                                       location.column));
  }
  if (descriptions.empty()) return;
  verdict.findings.push_back(
      {.kind = "recomputed_data",
       .problem =
           fmt::format("the data are not the fit's, and statistics of their rows are recomputed, so they may "
                       "differ from those that the parameters were fitted against: {}.",
                       fmt::join(descriptions, "; ")),
       .help =
           "declare such a centre or scale as data, and give the same value to the fit and the prediction",
       .variables = std::move(names)});
}

/// Generated quantities for the draws of a fit, as a source for the driver.
class Generation {
 public:
  Generation(const Model& original, const Fit& fit, const GenerateOptions& generate_options)
      : model(original.with_encoding(get_encoding(fit))),
        fit_(fit),
        callbacks_{.on_draw = generate_options.on_draw} {
    options.chains = static_cast<int>(fit.draws.chains());
    options.threads = generate_options.threads;
    options.seed = generate_options.seed;
    options.cancel = generate_options.cancel;
    options.data_file = generate_options.data_file;
    // Chains that ran in separate processes keep their own random streams.
    options.first_chain_id =
        std::clamp(storage::get_number(fit.settings, "id", 1), 1, INT_MAX - options.chains);
    options.draws = static_cast<int>(fit.draws.length());
    options.keep = get_variable_names(model, Block::GeneratedQuantities);
    if (options.keep.empty()) throw Error(DiagnosticCode::Argument, "the model has no generated quantities");
    source = select_variables(model, options.keep);
    source.sample = std::bind_front(&Generation::generate_draws, this);
  }
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;

  /// The verdict inherits the fit's serious findings, since the draws are no more reliable than the fit's.
  RunResult run(DrawSink& sink) const {
    RunResult result = run_driver(source, options, sink, callbacks_);
    const Verdict fit_verdict = compute_verdict(fit_, {}, options.threads);
    result.verdict.divergences = fit_verdict.divergences;
    for (Finding finding : fit_verdict.findings) {
      if (!finding.serious || finding.kind == "failed_generation") continue;
      finding.problem = "in the fit that these come from, " + finding.problem;
      result.verdict.findings.push_back(std::move(finding));
    }
    check_data_summaries(model, fit_, result.verdict);
    return result;
  }

  Model model;
  RunOptions options;
  DrawSource source;

 private:
  [[nodiscard]] SampleReport generate_draws(const SampleCallbacks& callbacks) const {
    const std::vector<std::vector<double>> parameters = match_parameters(model, fit_);
    const int length = options.draws;
    SampleReport report{std::vector<ChainReport>(options.chains)};
    parallel_for(report.chains.size(), options.threads, [&](std::size_t index) {
      const auto chain = static_cast<int>(index);
      const std::unique_ptr<Evaluator> evaluator = model.evaluator();
      ValueGenerator generator(model, options.seed, options.first_chain_id + chain, options.cancel);
      for (int i = 0; i < length; ++i) {
        const std::vector<double> point =
            unconstrain_draw(*evaluator, parameters, length, index * length + i, model.integer_count());
        callbacks.on_draw({.chain = chain,
                           .iteration = i,
                           .planned = length,
                           .point = std::span(point).first(model.dimension()),
                           .values = generator(point)});
      }
      report.chains[index] = generator.report;
      report.chains[index].draws = length;
    });
    return report;
  }

  const Fit& fit_;
  RunCallbacks callbacks_;
};

}  // namespace

ValueGenerator::ValueGenerator(const Model& model, std::uint64_t seed, int id,
                               const std::atomic<bool>* cancel)
    : evaluator_(model.evaluator({}, 1, cancel)),
      cancel_(cancel),
      rng_(mcmc::create_random_stream(seed, id - 1, mcmc::Stream::Values)),
      values_(model.column_count()) {}

std::span<const double> ValueGenerator::operator()(std::span<const double> point) {
  if (cancel_ != nullptr && *cancel_) throw Cancelled();
  report.count_generation(evaluator_->generate(point, rng_, values_));
  return values_;
}

std::vector<std::vector<double>> unconstrain_draws(const Model& model, const Fit& fit, PointForm form) {
  if (model.with_encoding(get_encoding(fit)).data_fingerprint() != model.data_fingerprint()) {
    throw Error(DiagnosticCode::Mismatch, "the model's data are not coded with the levels of the saved draws",
                "use `ppc generate`, or `Model::with_encoding` in C++");
  }
  const std::vector<std::vector<double>> parameters = match_parameters(model, fit);
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  std::vector<std::vector<double>> points(parameters.front().size());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = unconstrain_draw(*evaluator, parameters, fit.draws.length(), i,
                                 form == PointForm::Extended ? model.integer_count() : 0);
  return points;
}

std::vector<std::string> get_variable_names(const Model& model, Block block) {
  std::vector<std::string> names;
  for (const OutputVariable& variable : model.variables()) {
    if (variable.block == block && variable.column_count > 0) names.push_back(variable.name);
  }
  return names;
}

Posterior generate(const Model& original, const Fit& fit, const GenerateOptions& options) {
  const Generation generation(original, fit, options);
  Posterior posterior{.settings = {{"method", "generate_quantities"}},
                      .columns = generation.source.get_saved_column_names()};
  posterior.values.resize(posterior.columns.size() * fit.draws.chains() * fit.draws.length());
  set_model_settings(generation.model, posterior);
  MemorySink sink(posterior, generation.source, generation.options);
  static_cast<FitSummary&>(posterior) = generation.run(sink);
  return posterior;
}

RunResult generate(const Model& original, const Fit& fit, const GenerateOptions& options,
                   const std::filesystem::path& directory) {
  const Generation generation(original, fit, options);
  CsvSink sink(generation.model, generation.source, generation.options, directory);
  sink.check_empty();
  RunResult result = generation.run(sink);
  result.files = sink.get_files().chains;
  storage::write_saved_verdict(directory / storage::kVerdictFile, result.verdict, result.files);
  return result;
}

}  // namespace ppc
