#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "interfaces/cmdstan/job.h"
#include "interfaces/console/console.h"
#include "ppc/driver.h"

namespace ppc::cmdstan {
namespace {

Adaptation get_adaptation(const Arguments& arguments) {
  if (!arguments.get<bool>("engaged")) return Adaptation::None;
  const std::array tuning{"gamma",  "delta",  "kappa",       "t0",       "init_buffer",    "term_buffer",
                          "window", "metric", "metric_file", "stepsize", "stepsize_jitter"};
  return std::ranges::any_of(tuning, [&](auto name) { return arguments.given(name); }) ? Adaptation::Stan
                                                                                       : Adaptation::Pooled;
}

std::vector<double> read_metric(const std::filesystem::path& file) {
  Data data = read_data(file);
  const auto found = data.find("inv_metric");
  if (found == data.end() || !found->second.error_message.empty())
    throw Error(DiagnosticCode::Data, fmt::format("{} has no vector or matrix `inv_metric`", file.string()));
  return std::move(found->second.reals);
}

void set_tuning(const Job& job, SampleOptions& options) {
  const Arguments& arguments = job.arguments;
  options.adaptation = get_adaptation(arguments);
  options.max_depth = arguments.get<int>("max_depth");
  if (options.adaptation == Adaptation::Pooled) {
    // A client that saves the warm-up relies on CmdStan's default length.
    if (!arguments.given("num_warmup") && !arguments.get<bool>("save_warmup")) options.warmup.reset();
    return;
  }
  const auto metric = arguments.get<std::string>("metric");
  options.metric = metric == "unit_e"    ? MetricForm::Unit
                   : metric == "dense_e" ? MetricForm::Dense
                                         : MetricForm::Diagonal;
  for (const auto& file : job.inputs("metric_file", options.chains))
    options.inverse_metrics.push_back(read_metric(file));
  options.step_size = arguments.get<double>("stepsize");
  options.step_jitter = arguments.get<double>("stepsize_jitter");
  options.target_acceptance = arguments.get<double>("delta");
  options.stan = {.init_buffer = arguments.get<int>("init_buffer"),
                  .window = arguments.get<int>("window"),
                  .term_buffer = arguments.get<int>("term_buffer"),
                  .gamma = arguments.get<double>("gamma"),
                  .kappa = arguments.get<double>("kappa"),
                  .t0 = arguments.get<double>("t0")};
}

RunOptions make_run_options(const Job& job, bool is_nuts) {
  RunOptions options;
  options.chains = job.arguments.get<int>("num_chains");
  options.threads = job.threads;
  options.seed = job.model.options().seed;
  options.first_chain_id = job.id;
  options.warmup = is_nuts ? job.arguments.get<int>("num_warmup") : 0;
  options.draws = job.arguments.get<int>("num_samples");
  options.thin = job.arguments.get<int>("thin");
  options.init_radius = job.init_radius();
  options.inits = job.inits(options.chains);
  options.warmup_values = job.arguments.get<bool>("save_warmup");
  options.cancel = &cli::get_stop_flag();
  if (is_nuts) set_tuning(job, options);
  return options;
}

/// The unconstrained points, momenta and gradients of the potential. The sampler keeps no momenta, so they
/// are NaN.
class DiagnosticFile {
 public:
  DiagnosticFile(const Job& job, CsvLayout layout, const std::filesystem::path& file, int chain)
      : layout_(std::move(layout)), writer_(file, layout_, chain), evaluator_(job.model.evaluator()) {
    layout_.columns.clear();
    for (const char* prefix : {"", "p_", "g_"}) {
      for (const std::string& name : job.model.unconstrained_names(NameOrder::Stan))
        layout_.columns.push_back(prefix + name);
    }
    row_.resize(layout_.columns.size(), std::nan(""));
  }

  void write_draw(const Draw& draw, bool is_saved) {
    if (is_saved) {
      std::ranges::copy(draw.point, row_.begin());
      const std::span gradient = std::span(row_).last(draw.point.size());
      evaluator_->log_density_gradient(draw.point, gradient);
      for (double& g : gradient) g = -g;
    }
    writer_.write_draw(draw, is_saved ? SavedValues(row_) : std::nullopt);
  }

  CsvWriter& get_writer() { return writer_; }

 private:
  CsvLayout layout_;
  CsvWriter writer_;
  std::unique_ptr<Evaluator> evaluator_;
  std::vector<double> row_;
};

/// One chain's files, and its lines on standard output.
class ChainOutput {
 public:
  ChainOutput(const Job& job, const CsvLayout& layout, int chain)
      : options_(layout.options),
        writer_(job.files("output/file", options_.chains)[chain], layout, chain),
        refresh_(job.arguments.get<int>("refresh")),
        label_(options_.chains == 1 ? "" : fmt::format("Chain [{}] ", job.id + chain)) {
    if (job.arguments.get<bool>("save_metric") && layout.has_parameters)
      metric_file_ = job.files("output/file", options_.chains, "_metric", ".json")[chain];
    if (!job.arguments.get<std::string>("diagnostic_file").empty())
      diagnostic_file_.emplace(job, layout, job.files("diagnostic_file", options_.chains)[chain], chain);
  }

  void write_draw(const Draw& draw, SavedValues values) {
    if (draw.warmup && draw.iteration == 0) planned_warmup_count_ = draw.planned;
    if (!draw.warmup || draw.iteration < get_recorded_warmup_count(draw.iteration + 1)) {
      Draw recorded = draw;
      if (draw.warmup) recorded.planned = get_recorded_warmup_count(draw.planned);
      writer_.write_draw(recorded, values);
      if (diagnostic_file_) diagnostic_file_->write_draw(recorded, values.has_value());
    }
    ++iteration_count_;
    const std::int64_t total =
        options_.draws + (draw.warmup ? draw.planned : iteration_count_ - 1 - draw.iteration);
    const bool is_due = refresh_ > 0 && (draw.iteration == 0 || (draw.iteration + 1) % refresh_ == 0);
    if (is_due && iteration_count_ < total) show_progress(total, draw.warmup);
  }

  /// Clients require equal counts from chains in separate processes, which extend their warm-ups
  /// independently. So a lone chain records the length that it first planned. An extended warm-up is never
  /// saved.
  [[nodiscard]] int get_recorded_warmup_count(int count) const {
    return options_.chains == 1 && !options_.warmup ? std::min(count, planned_warmup_count_) : count;
  }

  void write_tuning(const Tuning& tuning) {
    writer_.write_tuning(tuning);
    if (diagnostic_file_) diagnostic_file_->get_writer().write_tuning(tuning);
    if (!metric_file_.empty()) write_metric_json(metric_file_, tuning, options_.metric);
  }

  void close(const ChainReport& report) {
    writer_.close(report.draws, report.warmup_seconds, report.sampling_seconds);
    if (diagnostic_file_)
      diagnostic_file_->get_writer().close(report.draws, report.warmup_seconds, report.sampling_seconds);
  }

  /// cmdstanr treats these lines as success, whatever the exit status, so they are printed after all files
  /// are written.
  void show_success(const ChainReport& report) const {
    if (refresh_ > 0 && iteration_count_ > 0) show_progress(iteration_count_, report.draws == 0);
    cli::print(
        format_elapsed_time({{"Warm-up", report.warmup_seconds}, {"Sampling", report.sampling_seconds}}));
  }

 private:
  void show_progress(std::int64_t total, bool warmup) const {
    cli::print(fmt::format("{}Iteration: {:{}} / {} [{:3}%]  ({})\n", label_, iteration_count_,
                           fmt::formatted_size("{}", total), total, 100 * iteration_count_ / total,
                           warmup ? "Warmup" : "Sampling"));
  }

  const SampleOptions& options_;
  CsvWriter writer_;
  int planned_warmup_count_ = 0;
  int refresh_;
  std::string label_;
  std::filesystem::path metric_file_;
  std::optional<DiagnosticFile> diagnostic_file_;
  std::int64_t iteration_count_ = 0;
};

/// Writes CmdStan's files. An interrupted chain keeps all its draws.
class CmdStanSink final : public DrawSink {
 public:
  CmdStanSink(const Job& job, const CsvLayout& layout) {
    for (int chain = 0; chain < layout.options.chains; ++chain) outputs.emplace_back(job, layout, chain);
  }

  void write_draw(const Draw& draw, SavedValues values) override {
    outputs[draw.chain].write_draw(draw, values);
  }
  void write_tuning(int chain, const Tuning& tuning) override { outputs[chain].write_tuning(tuning); }
  void close(const SampleReport& report, int /*draw_count*/) override {
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].close(report.chains[i]);
  }

  std::deque<ChainOutput> outputs;
};

/// Runs a chain that stays at its initial point, under `fixed_param` or for a model without parameters.
ChainReport sample_fixed_param(const Job& job, const RunOptions& options, int chain,
                               const SampleCallbacks& callbacks) {
  const Point point = job.start(options.inits, chain);
  ValueGenerator generator = job.generator(chain);
  const auto run = [&](bool warmup, int length) {
    const Stopwatch stopwatch;
    for (Draw draw{.chain = chain, .warmup = warmup, .planned = length, .point = point};
         draw.iteration < length; ++draw.iteration) {
      if (!warmup || options.warmup_values) draw.values = generator(point);
      callbacks.on_draw(draw);
    }
    return stopwatch.seconds();
  };
  ChainReport& report = generator.report;
  report.warmup = options.warmup.value_or(0);
  report.draws = options.draws;
  report.warmup_seconds = run(true, report.warmup);
  callbacks.on_tuned(chain, {.step_size = std::nan("")});
  report.sampling_seconds = run(false, report.draws);
  return report;
}

void show_rejections(const SampleReport& report) {
  std::int64_t count = 0;
  for (const ChainReport& chain : report.chains) count += chain.rejections.count;
  if (report.rejection_cause.empty()) return;
  cli::show(fmt::format("Informational Message: warm-up rejected {} of its points, and found this cause:\n{}",
                        count, report.rejection_cause));
}

/// The output files have no field for these findings, so `bin/diagnose` cannot show them.
void show_warmup_findings(const SampleReport& report, int first_chain_id) {
  Verdict verdict;
  check_warmup(report, DrawTable(1, report.chains.size()), first_chain_id, verdict);
  check_integer_bounds(report, verdict);
  for (const Finding& finding : verdict.findings) show_finding(finding);
}

}  // namespace

void run_sample(Job& job) {
  Arguments& arguments = job.arguments;
  const bool is_nuts = arguments.get<std::string>("algorithm") == "hmc";
  const RunOptions options = make_run_options(job, is_nuts);
  if (is_nuts)
    arguments.settings.push_back({"ppc_adaptation", std::string(get_adaptation_name(options.adaptation))});
  const CsvLayout layout{.options = options,
                         .thinning = options.get_thinning(),
                         .has_parameters = is_nuts,
                         .columns = job.model.column_names(),
                         .style = job.style(),
                         .header = job.header()};
  CmdStanSink sink(job, layout);
  if (!arguments.get<std::string>("diagnostic_file").empty()) {
    const Diagnostic note{.severity = Severity::Note,
                          .message = "ppc keeps no momenta, so those in the diagnostic_file are NaN"};
    cli::print(format_diagnostic(note) + '\n');
  }
  DrawSource source = make_draw_source(job.model, options);
  if (!is_nuts || !source.has_trajectories) {
    source.has_trajectories = false;
    source.sample = [&](const SampleCallbacks& callbacks) {
      SampleReport report;
      for (int chain = 0; chain < options.chains; ++chain)
        report.chains.push_back(sample_fixed_param(job, options, chain, callbacks));
      return report;
    };
  }
  const SampleReport report = run_driver(source, options, sink).report;
  if (report.cancelled) throw Cancelled();
  arguments.set("num_warmup", sink.outputs.front().get_recorded_warmup_count(report.chains.front().warmup));
  job.save_config();
  if (const std::string& variables = report.chains.front().reparameterization; !variables.empty())
    cli::show(fmt::format("Reparameterized {}.\n", variables));
  show_rejections(report);
  show_warmup_findings(report, options.first_chain_id);
  for (int chain = 0; chain < options.chains; ++chain) {
    show_failed_generations(report.chains[chain]);
    sink.outputs[chain].show_success(report.chains[chain]);
  }
}

}  // namespace ppc::cmdstan
