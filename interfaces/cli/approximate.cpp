#include "interfaces/cli/approximate.h"

#include <fmt/format.h>

#include "interfaces/cli/output_directory.h"
#include "interfaces/cli/results.h"
#include "interfaces/cli/starts.h"
#include "interfaces/console/console.h"
#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "ppc/summary_table.h"

namespace ppc::cli {
namespace {

/// The model, and the options of the requested method.
struct MethodContext {
  MethodContext(const ModelArguments& model_arguments, const MethodArguments& arguments)
      : model(load_model(model_arguments, {.seed = arguments.seed, .print = show})) {
    show_data_account(model);
    Starts starts(arguments.init, model);
    if (starts.from_pathfinder)
      throw Error(DiagnosticCode::Argument, "only `ppc run` can start from Pathfinder");
    search.inits = std::move(starts.values);
    options.seed = arguments.seed;
    options.init_radius = starts.radius;
    options.max_iterations = arguments.max_iterations;
    options.paths = arguments.paths;
    options.draws = arguments.draws;
    options.threads = arguments.threads;
  }

  Model model;
  PathfinderOptions options;
  ModelSearch search;
};

/// Optimizes, and shows the log density and the findings.
Optimum find_mode(const MethodContext& context) {
  Optimum optimum = ppc::optimize(context.model, context.options, context.search);
  show(fmt::format("Log density {} after {} iterations, seed {}.", optimum.log_density, optimum.iterations,
                   context.options.seed));
  for (const Finding& finding : optimum.findings) show(finding.text());
  return optimum;
}

/// Saves and summarises the draws. Returns the exit status.
int save_and_summarize(const Posterior& posterior, const MethodArguments& arguments,
                       const OutputDirectory& directory) {
  save(posterior, directory.path);
  show(fmt::format("{} approximate draws, Pareto k {:.2f}, seed {}. Saved in {}\n\n", posterior.length(),
                   *posterior.pareto_k, arguments.seed, directory.path.string()));
  show_summary(posterior.names(), posterior.summaries, posterior.verdict);
  return arguments.strict && !posterior.verdict.ok() ? kBadVerdictStatus : 0;
}

}  // namespace

int optimize(const ModelArguments& model_arguments, const MethodArguments& arguments) {
  MethodContext context(model_arguments, arguments);
  context.search.jacobian = arguments.jacobian;
  const Optimum optimum = find_mode(context);
  print(format_point(context.model, optimum.values));
  return optimum.converged ? 0 : kBadVerdictStatus;
}

int laplace(const ModelArguments& model_arguments, const MethodArguments& arguments) {
  const MethodContext context(model_arguments, arguments);
  const OutputDirectory directory(arguments.output, context.model.name());
  const Optimum mode = find_mode(context);
  if (!mode.converged)
    throw Error(DiagnosticCode::Convergence, "there is no mode at which to fit a Gaussian");
  return save_and_summarize(ppc::laplace(context.model, mode.point, arguments.draws, context.options),
                            arguments, directory);
}

int pathfinder(const ModelArguments& model_arguments, const MethodArguments& arguments) {
  const MethodContext context(model_arguments, arguments);
  const OutputDirectory directory(arguments.output, context.model.name());
  return save_and_summarize(ppc::pathfinder(context.model, context.options, context.search), arguments,
                            directory);
}

}  // namespace ppc::cli
