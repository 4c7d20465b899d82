#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interfaces/cmdstan/job.h"
#include "interfaces/console/console.h"
#include "ppc/files.h"

namespace ppc::cmdstan {
namespace {

/// Returns CmdStan's value of `converged__`, and a description.
std::pair<int, std::string_view> describe_termination(TerminationReason termination_reason) {
  switch (termination_reason) {
    case TerminationReason::Converged: return {20, "the change in log density is within rounding error"};
    case TerminationReason::ObjectiveTolerance: return {20, "the change in log density is below tol_obj"};
    case TerminationReason::RelativeObjectiveTolerance:
      return {21, "the relative change in log density is below tol_rel_obj"};
    case TerminationReason::GradientTolerance: return {30, "the gradient is below tol_grad"};
    case TerminationReason::RelativeGradientTolerance:
      return {31, "the relative gradient is below tol_rel_grad"};
    case TerminationReason::StepTolerance: return {10, "the step is below tol_param"};
    case TerminationReason::MaxIterations:
      return {40, "the iteration limit was reached, so this may not be a mode"};
    case TerminationReason::SupremumAtInfinity:
      return {-1, "the density has no maximum at finite parameter values"};
    case TerminationReason::Stalled: break;
  }
  return {-1, "Line search failed at a nonzero gradient"};
}

/// Arguments that are not given keep ppc's defaults, but one tolerance enables CmdStan's defaults for the
/// others.
void set_quasi_newton(const Arguments& arguments, SearchOptions& options) {
  options.first_step = arguments.if_given<double>("init_alpha");
  if (options.optimizer == Optimizer::Lbfgs) options.history = arguments.if_given<int>("history_size");
  const std::array names{"tol_obj", "tol_rel_obj", "tol_grad", "tol_rel_grad", "tol_param"};
  if (std::ranges::none_of(names, [&](auto name) { return arguments.given(name); })) return;
  const auto value = [&](int i) { return arguments.get<double>(names[i]); };
  options.tolerances = {value(0), value(1), value(2), value(3), value(4)};
}

void show_progress(const Job& job, std::string_view label, const Iterate& iterate) {
  const int refresh = job.arguments.get<int>("refresh");
  if (refresh > 0 && iterate.iteration % refresh == 0)
    cli::print(
        fmt::format("{}Log density {:.8g} at iteration {}\n", label, iterate.log_density, iterate.iteration));
}

void show_findings(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) show_finding(finding);
}

std::string get_output_file(const Job& job) { return job.arguments.get<std::string>("output/file"); }

CsvFile save_posterior(const Job& job, const Posterior& posterior) {
  CsvFile file = job.begin(get_output_file(job), "", posterior.columns);
  for (std::size_t i = 0; i < posterior.length(); ++i) file.write_row({}, posterior.row(0, i));
  if (job.arguments.get<bool>("calculate_lp"))
    cli::print(fmt::format("Pareto k is {:.2f}\n", posterior.pareto_k.value_or(0)));
  show_findings(posterior.verdict.findings);
  return file;
}

void save_hessian(const Job& job, const Point& mode, bool jacobian) {
  const std::unique_ptr<Evaluator> evaluator = job.model.evaluator({.jacobian = jacobian});
  const std::size_t size = mode.size();
  std::vector<double> gradient(size);
  std::vector<double> hessian(size * size);
  const double log_density = evaluator->log_density_gradient(mode, gradient);
  evaluator->hessian(mode, hessian);
  std::vector<std::string> rows(size);
  for (std::size_t i = 0; i < size; ++i)
    rows[i] = fmt::format("[{}]", fmt::join(std::span(hessian).subspan(i * size, size), ", "));
  write_file(job.files("diagnostic_file", 1, "", ".json").front(),
             fmt::format("{{\"lp_mode\": {},\n\"gradient\": [{}],\n\"Hessian\": [{}]}}\n", log_density,
                         fmt::join(gradient, ", "), fmt::join(rows, ",\n")));
}

/// Saves each Pathfinder path if that is requested: its iterates as JSON, and its draws.
class PathFiles {
 public:
  PathFiles(const Job& job, int paths) : job_(job), iterates_(paths) {
    const bool saves = job.arguments.get<bool>("save_single_paths");
    const bool diagnoses = !job.arguments.get<std::string>("diagnostic_file").empty();
    const std::string_view tag = paths > 1 ? "_path" : "";
    if (saves && paths > 1) draw_files_ = job.files("output/file", paths, tag, ".csv");
    if (saves || diagnoses)
      iterate_files_ = job.files(diagnoses ? "diagnostic_file" : "output/file", paths, tag, ".json");
  }

  void add(const Iterate& iterate) {
    if (iterate_files_.empty()) return;
    const std::string elbo = iterate.elbo ? fmt::format(R"(, "elbo": {})", *iterate.elbo) : "";
    iterates_[iterate.path].push_back(fmt::format(
        R"("{0}": {{"iter": {0}, "lp": {1}{2}, "unconstrained_parameters": [{3}], "grads": [{4}]}})",
        iterate.iteration, iterate.log_density, elbo, fmt::join(iterate.point, ", "),
        fmt::join(iterate.gradient, ", ")));
  }

  void finish(int path, std::span<const ApproximateDraw> draws) const {
    if (draws.empty())
      cli::show_diagnostic({.severity = Severity::Warning,
                            .code = DiagnosticCode::Convergence,
                            .message = fmt::format("path {} found no Gaussian that fits", path + 1)});
    if (!iterate_files_.empty())
      write_file(iterate_files_[path], fmt::format("{{{}}}\n", fmt::join(iterates_[path], ",\n")));
    if (draw_files_.empty()) return;
    CsvFile file = job_.begin(draw_files_[path], "lp_approx__,lp__,path__", job_.model.column_names());
    ValueGenerator generator = job_.generator(path);
    for (const ApproximateDraw& draw : draws)
      file.write_row(std::array{draw.log_approximation, draw.log_density, path + 1.0}, generator(draw.point));
    file.close();
  }

 private:
  const Job& job_;
  Paths draw_files_;
  Paths iterate_files_;
  std::vector<std::vector<std::string>> iterates_;
};

}  // namespace

void run_optimize(Job& job) {
  const Arguments& arguments = job.arguments;
  const auto algorithm = arguments.get<std::string>("algorithm");
  SearchOptions options = job.search_options();
  options.max_iterations = arguments.get<int>("iter");
  options.optimizer = algorithm == "newton" ? Optimizer::Newton
                      : algorithm == "bfgs" ? Optimizer::Bfgs
                                            : Optimizer::Lbfgs;
  if (options.optimizer != Optimizer::Newton) set_quasi_newton(arguments, options);

  CsvFile file = job.begin(get_output_file(job), "lp__,converged__", job.model.column_names());
  ValueGenerator generator = job.generator(0);
  const bool saves_iterations = arguments.get<bool>("save_iterations");
  std::optional<std::pair<double, Point>>
      last;  // Written one iteration late, as the final row holds the termination code.
  options.on_iterate = [&](const Iterate& iterate) {
    show_progress(job, "", iterate);
    if (last) file.write_row(std::array{last->first, 0.0}, generator(last->second));
    if (saves_iterations)
      last.emplace(iterate.log_density, Point(iterate.point.begin(), iterate.point.end()));
  };
  const Optimum optimum = optimize(job.model, options, {job.inits(1), arguments.get<bool>("jacobian")});
  const auto [code, reason] = describe_termination(optimum.termination_reason);
  const std::string outcome =
      fmt::format("Optimization terminated {}: {}", code < 0 ? "with error" : "normally", reason);
  file.write_row(std::array{optimum.log_density, static_cast<double>(code)}, optimum.values);
  file.write_comment(outcome + '\n');
  file.close();
  show_findings(optimum.findings);
  if (code < 0) throw Error(DiagnosticCode::Convergence, outcome);
  cli::print(outcome + '\n');
}

void run_laplace(Job& job) {
  const Arguments& arguments = job.arguments;
  const auto mode_file = arguments.get<std::string>("mode");
  if (mode_file.empty())
    throw Error(DiagnosticCode::Argument,
                "laplace needs a mode: the output of optimize, or a file of values");
  const std::vector<Point> modes = job.read_points(mode_file);
  if (modes.size() > 1)
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} holds {} draws, not a mode", mode_file, modes.size()));
  SearchOptions options = job.search_options();
  options.evaluate_draws = arguments.get<bool>("calculate_lp");
  const bool jacobian = arguments.get<bool>("jacobian");
  save_posterior(job,
                 laplace(job.model, modes[0], arguments.get<int>("draws"), options, {.jacobian = jacobian}))
      .close();
  if (!arguments.get<std::string>("diagnostic_file").empty()) save_hessian(job, modes[0], jacobian);
}

void run_pathfinder(Job& job) {
  const Arguments& arguments = job.arguments;
  PathfinderOptions options{job.search_options(), arguments.get<int>("num_paths"),
                            arguments.get<int>("num_psis_draws"), job.threads};
  set_quasi_newton(arguments, options);
  options.max_iterations = arguments.get<int>("max_lbfgs_iters");
  options.evaluate_draws = arguments.get<bool>("calculate_lp");
  options.path_draws = arguments.get<int>("num_draws");
  options.elbo_draws = arguments.get<int>("num_elbo_draws");
  // A single path's draws are not resampled, unless a different number of draws is requested.
  const bool resized = arguments.given("num_psis_draws") && options.draws != options.path_draws;
  options.resample = arguments.get<bool>("psis_resample") && (options.paths > 1 || resized);
  PathFiles paths(job, options.paths);
  options.on_iterate = [&](const Iterate& iterate) {
    show_progress(job, fmt::format("Path [{}] ", iterate.path + 1), iterate);
    paths.add(iterate);
  };
  options.on_path = [&](int path, std::span<const ApproximateDraw> draws) { paths.finish(path, draws); };

  const Stopwatch stopwatch;
  const Posterior posterior = pathfinder(job.model, options, {job.inits(options.paths)});
  const double seconds = stopwatch.seconds();
  CsvFile file = save_posterior(job, posterior);
  file.write_comment(format_elapsed_time({{"Pathfinder", seconds}}));
  file.close();
}

}  // namespace ppc::cmdstan
