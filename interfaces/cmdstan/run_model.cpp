#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "interfaces/cmdstan/job.h"
#include "interfaces/cmdstan/tools.h"
#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"
#include "ppc/version.h"

namespace ppc::cmdstan {
namespace {

/// Parses the arguments, takes the default thread count from the environment, and generates a seed if none is
/// given.
Arguments resolve_arguments(ArgumentList args) {
  std::vector<std::string> all(args.begin(), args.end());
  if (const char* threads = std::getenv("STAN_NUM_THREADS"))  // NOLINT(concurrency-mt-unsafe)
    all.insert(all.begin(), fmt::format("num_threads={}", threads));
  Arguments arguments = parse_arguments(all);
  if (arguments.get<std::int64_t>("seed") < 0) arguments.set("seed", std::int64_t{cli::generate_seed()});
  arguments.settings.push_back({"ppc_version", std::string(version())});
  return arguments;
}

}  // namespace

void run_model(ArgumentList args) {
  const Executable executable = read_executable(args.front());
  args = args.subspan(1);
  if (std::ranges::count(args, "help") + std::ranges::count(args, "help-all") > 0)
    return cli::print(format_argument_help());

  Arguments arguments = resolve_arguments(args);
  cli::print(format_settings(arguments.settings) + '\n');
  cli::catch_interrupts();
  Job job(executable, std::move(arguments));
  const auto method = job.arguments.get<std::string>("method");
  const bool has_diagnostics = method == "sample" || method == "laplace" || method == "pathfinder";
  if (!has_diagnostics && !job.arguments.get<std::string>("diagnostic_file").empty())
    cli::show_note(fmt::format("{} has nothing to write to a diagnostic_file", method));
  job.save_config();
  const std::map<std::string, void (*)(Job&)> methods{{"sample", run_sample},
                                                      {"optimize", run_optimize},
                                                      {"laplace", run_laplace},
                                                      {"pathfinder", run_pathfinder},
                                                      {"generate_quantities", run_generate_quantities},
                                                      {"log_prob", run_log_prob},
                                                      {"diagnose", run_diagnose}};
  methods.at(method)(job);
}

}  // namespace ppc::cmdstan
