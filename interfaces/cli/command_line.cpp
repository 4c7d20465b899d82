#include "interfaces/cli/command_line.h"

#include <fmt/core.h>

#include "interfaces/bridgestan/commands.h"
#include "interfaces/cli/approximate.h"
#include "interfaces/cli/eval.h"
#include "interfaces/cli/generate.h"
#include "interfaces/cli/model_checks.h"
#include "interfaces/cli/options.h"
#include "interfaces/cli/results.h"
#include "interfaces/cli/run.h"
#include "interfaces/cmdstan/stand_in.h"
#include "interfaces/console/console.h"
#include "ppc/version.h"

namespace ppc::cli {
namespace {

void add_run_options(CLI::App& command, RunArguments& run) {
  RunOptions& options = run.options;
  const auto add = [&](const char* name, auto& value, const char* help) {
    return command.add_option(name, value, help)->capture_default_str();
  };
  add("--chains", options.chains, "Markov chains")->check(CLI::Range(1, kMaxChainCount));
  add("--draws", options.draws, "Transitions per chain after warm-up, before thinning");
  command.add_option("--warmup", options.warmup,
                     "Warm-up transitions per chain (default: as many as it needs)");
  add("--thin", options.thin, "Save every Nth draw")->check(kPositive);
  command.add_option("--keep", options.keep, "Save only these variables, such as a,b,lp__")
      ->allow_extra_args(false)
      ->delimiter(',');
  command.add_flag("--save-warmup", options.warmup_values, "Save the warm-up draws too");
  command
      .add_option("--init", run.init,
                  "A radius for random starts (2), a file of values, a file per chain, or `pathfinder`")
      ->delimiter(',');
  add_seed_option(command, options.seed);
  add_output_options(command, run.output, options.threads);
  CLI::Option* until_ess = command.add_option("--until-ess", options.until_ess,
                                              "Continue until every parameter has this ESS and a good R-hat");
  until_ess->check(kPositive);
  command
      .add_option("--max-draws", options.max_draws,
                  "The most draws per chain to continue to (default: 20 times --draws)")
      ->check(kPositive)
      ->needs(until_ess);
  add("--adapt-delta", options.target_acceptance, "Target acceptance; higher takes smaller steps");
  add("--max-depth", options.max_depth, "A trajectory doubles at most this often");
  command
      .add_option_function<std::string>(
          "--adaptation",
          [&](const std::string& name) {
            options.adaptation = name == "stan" ? Adaptation::Stan : Adaptation::Pooled;
          },
          "The warm-up scheme (default: pooled)")
      ->check(CLI::IsMember({"pooled", "stan"}));
  add_strict_option(command, run.strict);
  CLI::Option* report = command.add_flag("--report", run.report, "Also write report.html beside the draws");
  add_overlay_options(command, run.drawing, report);
  CLI::Option* resume = command.add_flag(
      "--resume", run.resume, "Continue the run in --output, or the model's latest, up to --draws in all");
  CLI::Option* watch =
      command.add_flag("--watch", run.watch, "Fit again whenever the model or the data are saved");
  watch->excludes(resume);
  command
      .add_option("--chain-id", options.first_chain_id,
                  "Run only this chain, in a directory that the other tasks of a job array share")
      ->check(CLI::NonNegativeNumber)
      ->needs("--seed", "--output")
      ->excludes(watch, report, until_ess);
}

void add_method_commands(CLI::App& app, ModelArguments& model, MethodArguments& method, int& status) {
  const auto add = [&](const char* name, const char* help, auto* function) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    add_model_options(command, model);
    add_seed_option(command, method.seed);
    command.add_option("--init", method.init, "A radius for random starts (2), or a file of values")
        ->delimiter(',');
    command.add_option("--max-iterations", method.max_iterations, "The iteration limit of L-BFGS")
        ->capture_default_str();
    return *command.callback([&, function] { status = function(model, method); });
  };
  const auto add_draws = [&](CLI::App& command) -> CLI::App& {
    command.add_option("--draws", method.draws, "Approximate draws")->capture_default_str();
    add_output_options(command, method.output, method.threads);
    add_strict_option(command, method.strict);
    return command;
  };
  add("optimize", "Find a mode, and print its values as JSON", optimize)
      .add_flag("--jacobian", method.jacobian, "Find the mode on the unconstrained scale");
  add_draws(add("laplace", "Draw from a Gaussian fitted at a mode", laplace));
  add_draws(add("pathfinder",
                "Draw from Gaussians fitted along an optimization path; use it in place of ADVI", pathfinder))
      .add_option("--paths", method.paths, "Searches from different starts")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxChainCount));
}

void add_generate_command(CLI::App& app, ModelArguments& model, GenerateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("generate", "Run the generated quantities at given values or saved draws");
  add_model_options(command, model);
  add_derivation_options(command, model.derivation);
  add_seed_option(command, arguments.seed);
  CLI::Option* from =
      command.add_option("--from", arguments.from, "A run's directory, or its Stan CSV files");
  command.add_option("--at", arguments.at, "A file of parameter values; the result is printed as JSON")
      ->excludes(from);
  add_output_options(command, arguments.output, arguments.threads);
  command.get_option("--output")->needs(from);
  command.callback([&] { generate(model, arguments); });
}

void add_results_commands(CLI::App& app, ModelArguments& model, ResultsArguments& results, int& status) {
  const auto add = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("DRAWS", results.paths, "A run's directory, or its Stan CSV files")->required();
    add_threads_option(command, results.threads);
    return command;
  };
  const auto add_variables = [&](CLI::App& command) {
    command.add_option("--vars", results.variables, "Only these variables or elements, such as a,m[1,2]")
        ->allow_extra_args(false);
  };

  CLI::App& summary_command = add("summary", "Print the means, quantiles and diagnostics of saved draws");
  add_variables(summary_command);
  summary_command.add_option("--quantiles", results.quantiles, "Probabilities, between 0 and 1")
      ->capture_default_str()
      ->allow_extra_args(false)
      ->delimiter(',');
  add_format_option(summary_command, results.format, {"text", "csv", "json"});
  summary_command.callback([&] { summary(results); });

  CLI::App& diagnose_command = add("diagnose", "Say whether saved draws can be trusted");
  add_format_option(diagnose_command, results.format, {"text", "json"});
  add_strict_option(diagnose_command, results.strict);
  diagnose_command.callback([&] { status = diagnose(results); });

  CLI::App& compare_command = add("compare", "Rank runs by leave-one-out cross-validation (PSIS-LOO)");
  compare_command.get_option("DRAWS")->description(
      "For each run: its directory, or its files joined by commas");
  compare_command.add_option("--log-lik", results.log_likelihood, "The pointwise log likelihood")
      ->capture_default_str();
  add_format_option(compare_command, results.format, {"text", "csv", "json"});
  add_strict_option(compare_command, results.strict);
  compare_command.callback([&] { status = compare(results); });

  CLI::App& report_command = add("report", "Write an HTML page of the verdict, the summary and figures");
  add_variables(report_command);
  report_command.add_option("--model", model.program, "A Stan program to show");
  add_data_options(report_command, "--data", model.data);
  report_command.get_option("--data")
      ->description("Data to draw over the vectors; may be repeated")
      ->allow_extra_args(false);
  add_overlay_options(report_command, results.drawing);
  report_command.add_option("-o,--output", results.output,
                            "The page (default: report.html beside the draws)");
  report_command.callback([&] { report(model, results); });
}

void add_stand_in_commands(CLI::App& app) {
  CLI::App& parent =
      *app.add_subcommand("stand-in", "Write a directory through which another tool's clients use ppc");
  parent.require_subcommand(1);
  parent.add_subcommand("cmdstan", "For cmdstanpy, cmdstanr and brms: set CMDSTAN to the directory")
      ->add_option_function<std::string>("DIR", cmdstan::write_home, "A new directory")
      ->required();
  parent
      .add_subcommand("bridgestan",
                      "For BridgeStan's clients, such as nutpie: set BRIDGESTAN to the directory")
      ->add_option_function<std::string>("DIR", bridgestan::write_home, "A new directory")
      ->required();
  const auto make_library = [](const std::vector<std::string>& arguments) {
    bridgestan::make_library(arguments[0], arguments[1]);
  };
  parent.add_subcommand("bridgestan-library")
      ->group("")
      ->add_option_function<std::vector<std::string>>("LIBRARY", make_library, "And then stanc's flags")
      ->expected(2)
      ->required();
}

}  // namespace

int run_command_line(int argc, char** argv) {
  if (argc > 1 && argv[1] == cmdstan::kToolCommand)  // Its arguments follow CmdStan's rules.
    return cmdstan::run_tool(std::vector<std::string>(argv + 2, argv + argc));
  CLI::App app("A just-in-time compiler and sampler for the Stan language.", "ppc");
  app.require_subcommand(1);
  app.set_version_flag("--version", fmt::format("ppc {}", version()));
  ModelArguments model;

  CLI::App& check_command =
      *app.add_subcommand("check", "Check that a program is well formed, and warn of likely mistakes");
  add_program_options(check_command, model);
  add_data_options(check_command, "DATA", model.data);
  check_command.callback([&] { check_model(model); });

  EvalArguments eval_arguments;
  CLI::App& eval_command =
      *app.add_subcommand("eval", "Print the log density, gradient and values at points");
  add_model_options(eval_command, model);
  add_derivation_options(eval_command, model.derivation);
  eval_command.add_option("--at", eval_arguments.points, "A JSON array of unconstrained points")->required();
  eval_command.add_flag("--time", eval_arguments.time, "Also time the gradient");
  eval_command.callback([&] { eval(model, eval_arguments); });

  int status = 0;
  RunArguments run_arguments;
  CLI::App& run_command =
      *app.add_subcommand("run", "Sample the posterior, save the draws and summarise them");
  add_model_options(run_command, model);
  add_derivation_options(run_command, model.derivation);
  add_run_options(run_command, run_arguments);
  run_command.callback([&] {
    for (const CLI::Option* option : run_command.parse_order())
      run_arguments.given.insert(option->get_name());
    status = run(model, run_arguments);
  });

  MethodArguments method_arguments;
  add_method_commands(app, model, method_arguments, status);
  GenerateArguments generate_arguments;
  add_generate_command(app, model, generate_arguments);
  ResultsArguments results_arguments;
  add_results_commands(app, model, results_arguments, status);
  add_check_commands(app, model, status);
  add_stand_in_commands(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return status;
}

}  // namespace ppc::cli
