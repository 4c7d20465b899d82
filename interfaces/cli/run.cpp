#include "interfaces/cli/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <chrono>

#include "interfaces/cli/output_directory.h"
#include "interfaces/cli/progress.h"
#include "interfaces/cli/results.h"
#include "interfaces/cli/starts.h"
#include "interfaces/console/console.h"
#include "ppc/files.h"
#include "ppc/methods.h"
#include "ppc/warnings.h"
#include "ppc/watch.h"

namespace ppc::cli {
namespace {

namespace fs = std::filesystem;

RunOptions make_run_options(const RunArguments& arguments) {
  RunOptions options = arguments.options;
  options.init = arguments.init.empty() ? fmt::to_string(options.init_radius)
                                        : fmt::to_string(fmt::join(arguments.init, ","));
  options.shares_directory = arguments.given.contains("--chain-id");
  if (options.shares_directory && !arguments.given.contains("--chains")) options.chains = 1;
  return options;
}

/// Returns the run in `directory`. The options on the command line override the saved ones.
SavedRun load_run_to_resume(const RunArguments& arguments, const fs::path& directory) {
  const RunOptions given = make_run_options(arguments);
  SavedRun run =
      read_saved_run(directory, given.shares_directory ? std::optional(given.first_chain_id) : std::nullopt);
  const RunOptions saved = run.options;
  RunOptions& options = run.options;
  for_each_run_option([&](const RunOptionInfo& info, auto member) {
    std::string flag = "--" + std::string(info.name);
    std::ranges::replace(flag, '_', '-');
    if (arguments.given.contains(flag)) options.*member = given.*member;
  });
  // A new length without a new ESS target removes the saved target.
  if (arguments.given.contains("--draws")) options.until_ess = given.until_ess;
  if (options.until_ess != saved.until_ess) {
    options.max_draws = given.max_draws;
  } else if (options.until_ess) {
    // With the same target, `--draws` is only the initial length, and the run may have been extended since.
    options.draws = std::max(options.draws, saved.draws);
  }
  return run;
}

/// Sets the initial values and the radius from `options.init`. Returns a hook if it names Pathfinder.
StartHook prepare_initialization(const Model& model, RunOptions& options) {
  std::vector<std::string> items;
  if (!options.init.empty()) boost::split(items, options.init, [](char c) { return c == ','; });
  Starts starts(items, model);
  options.inits = std::move(starts.values);
  options.init_radius = starts.radius;
  return starts.from_pathfinder ? make_pathfinder_start_hook(model, options) : StartHook();
}

void show_run_note(std::string message) {
  show("\n" + format_diagnostic({.severity = Severity::Note, .message = std::move(message)}));
}

void show_warmup_notes(const SampleReport& report) {
  if (report.rejection_cause.empty()) return;
  std::int64_t count = 0;
  for (const ChainReport& chain : report.chains) count += chain.rejections.count;
  show_run_note(
      fmt::format("warm-up rejected {} point{}, and found this cause:", count, count == 1 ? "" : "s"));
  show(report.rejection_cause);
}

void show_result(const RunResult& result, const RunOptions& options, std::span<const std::string> names,
                 const fs::path& directory, double seconds) {
  const SampleReport& report = result.report;
  show(fmt::format("{}{} chain{} of {} warm-up + {} draws{} in {:.2f} s, seed {}. Saved in {}\n\n",
                   report.cancelled ? "Interrupted. " : "", options.chains, options.chains == 1 ? "" : "s",
                   report.chains.front().warmup, result.draws,
                   options.thin > 1 ? fmt::format(", thinned by {},", options.thin) : "", seconds,
                   options.seed, directory.string()));
  if (const std::string& variables = report.chains.front().reparameterization; !variables.empty())
    show(fmt::format("Reparameterized {}.\n\n", variables));
  if (result.draws > 0) show_summary(names, result.summaries, result.verdict);
  show_warmup_notes(report);
  if (result.changed_platform) {
    show_run_note(
        "the run was saved with another build, processor, -O or --vector-width. Its draws are valid, but may "
        "differ from those of an uninterrupted run.");
  }
  if (report.cancelled) show_run_note("the same command with --resume continues from here.");
}

/// Runs one fit, from reading the model to writing the report. Returns the exit status.
int run_once(const ModelArguments& model_arguments, const RunArguments& arguments,
             const std::atomic<bool>& cancel) {
  const auto start = std::chrono::steady_clock::now();
  fs::path directory = arguments.output;
  if (arguments.resume && directory.empty())
    directory = find_latest_run_directory(fs::path(model_arguments.program).stem());
  SavedRun plan =
      arguments.resume ? load_run_to_resume(arguments, directory) : SavedRun{make_run_options(arguments)};
  RunOptions& options = plan.options;
  options.cancel = &cancel;
  options.data_file = join_file_names(model_arguments.data);
  ModelArguments planned_model = model_arguments;
  if (planned_model.derivation == Derivation{}) planned_model.derivation = plan.derivation;
  const Model model =
      load_model(planned_model, {.seed = options.seed, .print = Progress::print, .cancel = &cancel});
  show_data_account(model);
  std::ranges::for_each(find_warnings(model), show_diagnostic);
  const std::vector<std::string> names = get_saved_names(model, options.keep);
  std::optional<ReportOptions> report_settings;
  if (arguments.report) {
    report_settings = make_report_options(&model.program(), model.data(), arguments.drawing, options.threads);
    check_overlays(names, *report_settings);
  }

  if (!arguments.watch) catch_interrupts();
  std::optional<OutputDirectory> new_directory;
  if (arguments.watch) {
    directory = new_directory.emplace("", model.name(), arguments.output).path;
  } else if (options.shares_directory) {
    make_directory(directory);
  } else if (!arguments.resume) {
    directory = new_directory.emplace(arguments.output, model.name()).path;
  }
  RunCallbacks callbacks;
  if (!plan.is_warmup_complete) callbacks.on_start = prepare_initialization(model, options);
  std::optional<Progress> progress(std::in_place, options.chains, options.first_chain_id);
  callbacks.on_draw = [&](const Draw& draw) { progress->update(draw); };
  callbacks.on_sampled = [&] { progress.reset(); };
  const RunResult result = (arguments.resume ? ppc::resume : ppc::run)(model, options, directory, callbacks);
  if (result.report.cancelled && !get_stop_flag()) throw Cancelled();  // A file changed during the fit.

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  show_result(result, options, names, directory, elapsed.count());
  if (report_settings && result.draws > 0) {
    show("");
    save_report({}, read_fit(result.files, {.threads = options.threads}), *report_settings);
  }
  if (result.report.cancelled) return get_interrupted_status();
  const bool ok = result.draws > 0 && result.verdict.ok();
  return arguments.strict && !ok ? kBadVerdictStatus : 0;
}

int run_on_every_save(const ModelArguments& model, const RunArguments& arguments) {
  WatchOptions files{
      model.program, {model.include_paths.begin(), model.include_paths.end()}, model.data.files};
  files.other_files.append_range(arguments.init);
  catch_interrupts();
  watch(files, get_stop_flag(), [&](const std::atomic<bool>& cancel) {
    try {
      std::ignore = run_once(model, arguments, cancel);
    } catch (const Cancelled&) {
      if (!get_stop_flag()) show("A file was saved, so the fit starts again.\n\n");
    } catch (const std::exception& error) {
      show(error.what());
    }
    print("");  // Flushes what the model printed.
    if (!cancel) show("\nWatching for a save. Ctrl-C ends.\n\n");
  });
  return get_interrupted_status();
}

}  // namespace

int run(const ModelArguments& model_arguments, const RunArguments& arguments) {
  return arguments.watch ? run_on_every_save(model_arguments, arguments)
                         : run_once(model_arguments, arguments, get_stop_flag());
}

}  // namespace ppc::cli
