#include "interfaces/cli/model_checks.h"

#include <fmt/format.h>

#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"
#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "ppc/model_checks.h"

namespace ppc::cli {
namespace {

struct CheckArguments {
  SampleOptions sampling;
  int fold_count = FoldOptions().fold_count;
  std::string group;
  int simulation_count = 100;
  std::vector<std::string> from;
  TableFormat format = TableFormat::Text;
  bool strict = false;
};

/// With `from`, the data take the levels of that run.
Model load_checked_model(ModelArguments model_arguments, const CheckArguments& arguments) {
  if (!arguments.from.empty())
    model_arguments.data.encoding =
        read_encoding(std::vector<std::filesystem::path>(std::from_range, arguments.from));
  const Model model = load_model(model_arguments, {.seed = arguments.sampling.seed});
  show_data_account(model);
  return model;
}

Fit read_parameter_draws(const Model& model, const CheckArguments& arguments) {
  return read_draws(arguments.from, {.variables = get_variable_names(model, Block::Parameters),
                                     .threads = arguments.sampling.threads});
}

std::vector<RefitResult> run_plan(const Model& model, const RefitPlan& plan, const SampleOptions& options) {
  show(fmt::format("Running {} refit{}, seed {}.\n\n", plan.refits.size(), plan.refits.size() == 1 ? "" : "s",
                   options.seed));
  return run_refits(model, plan.refits, options);
}

/// Returns the exit status.
int show_check(const auto& result, const CheckArguments& arguments) {
  print(format_check(result, arguments.format));
  for (const Finding& finding : result.findings) show("\n" + finding.text());
  return arguments.strict && std::ranges::any_of(result.findings, &Finding::serious) ? kBadVerdictStatus : 0;
}

int run_cross_validation(const ModelArguments& model_arguments, const CheckArguments& arguments) {
  const Model model = load_checked_model(model_arguments, arguments);
  FoldOptions folds{arguments.fold_count, arguments.sampling.seed};
  if (!arguments.group.empty()) {
    const Data data = model.data();
    const auto found = data.find(arguments.group);
    if (found == data.end()) {
      throw Error(DiagnosticCode::Argument,
                  fmt::format("the model has no data `{}` to group by", arguments.group),
                  "declare it in the data block; the model need not use it");
    }
    folds.groups = found->second.reals;
  }
  const RefitPlan plan =
      arguments.from.empty()
          ? plan_kfold(model, folds)
          : plan_exact_loo(model, read_parameter_draws(model, arguments), arguments.sampling);
  return show_check(summarize_cross_validation(plan, run_plan(model, plan, arguments.sampling)), arguments);
}

int run_calibration(ModelArguments model_arguments, const CheckArguments& arguments) {
  model_arguments.derivation = {.prior = true, .omit_generated = true};  // The outcomes may then be absent.
  const Model model = load_checked_model(std::move(model_arguments), arguments);
  const RefitPlan plan = plan_calibration(model, arguments.simulation_count, arguments.sampling);
  return show_check(summarize_calibration(model, plan, run_plan(model, plan, arguments.sampling)), arguments);
}

int run_sensitivity(const ModelArguments& model_arguments, const CheckArguments& arguments) {
  const Model model = load_checked_model(model_arguments, arguments);
  return show_check(
      compute_sensitivity(model, read_parameter_draws(model, arguments), arguments.sampling.threads),
      arguments);
}

void add_refit_options(CLI::App& command, SampleOptions& options) {
  command.add_option("--chains", options.chains, "Markov chains of each refit")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxChainCount));
  command.add_option("--draws", options.draws, "Draws per chain of each refit")
      ->capture_default_str()
      ->check(kPositive);
  command
      .add_option("--adapt-delta", options.target_acceptance, "Target acceptance; higher takes smaller steps")
      ->capture_default_str();
}

}  // namespace

void add_check_commands(CLI::App& app, ModelArguments& model, int& status) {
  const auto arguments = std::make_shared<CheckArguments>();  // The callbacks keep it alive.
  const auto add = [&](const char* name, const char* help, auto* function) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    add_model_options(command, model);
    add_seed_option(command, arguments->sampling.seed);
    add_threads_option(command, arguments->sampling.threads);
    add_format_option(command, arguments->format, {"text", "csv", "json"});
    add_strict_option(command, arguments->strict);
    return *command.callback(
        [&model, &status, arguments, function] { status = function(model, *arguments); });
  };

  CLI::App& validate =
      add("cross-validate", "Estimate predictive accuracy by refitting without some observations",
          run_cross_validation);
  add_refit_options(validate, arguments->sampling);
  CLI::Option* folds =
      validate.add_option("--folds", arguments->fold_count, "Folds of K-fold cross-validation")
          ->capture_default_str();
  CLI::Option* group = validate.add_option(
      "--group", arguments->group, "Hold out together the observations with one value of this data variable");
  validate
      .add_option("--from", arguments->from, "A run: leave one out by PSIS, and refit where Pareto k is high")
      ->excludes(folds, group);

  CLI::App& calibrate =
      add("calibrate", "Fit data that are simulated from the prior, and test the ranks of the truth",
          run_calibration);
  add_refit_options(calibrate, arguments->sampling);
  calibrate.add_option("--simulations", arguments->simulation_count, "Data sets to simulate and fit")
      ->capture_default_str()
      ->check(kPositive);

  add("sensitivity", "Measure how the posterior depends on the prior and on the likelihood", run_sensitivity)
      .add_option("--from", arguments->from, "A run's directory, or its Stan CSV files")
      ->required();
}

}  // namespace ppc::cli
