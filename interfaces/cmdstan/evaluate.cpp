#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "interfaces/cmdstan/job.h"
#include "interfaces/console/console.h"

namespace ppc::cmdstan {
namespace {

/// `params_r` is one point, or an array of them.
std::vector<Point> read_unconstrained(const std::string& file, std::size_t dimension) {
  const Data data = read_data(file);
  const auto found = data.find("params_r");
  const bool is_valid = found != data.end() && found->second.error_message.empty() &&
                        found->second.invalid_count == 0 && !found->second.shape.empty() &&
                        std::cmp_equal(found->second.shape.back(), dimension);
  if (!is_valid) {
    throw Error(
        DiagnosticCode::Data,
        fmt::format("{} must hold `params_r`: a vector of {} numbers, or an array of such", file, dimension));
  }
  std::vector<Point> points;
  for (std::span rest(found->second.reals); points.empty() || !rest.empty(); rest = rest.subspan(dimension))
    points.emplace_back(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(dimension));
  return points;
}

double compute_central_difference(Evaluator& evaluator, Point point, std::size_t i, double step) {
  const double centre = point[i];
  point[i] = centre + step;
  const double above = evaluator.log_density(point, {});
  point[i] = centre - step;
  return (above - evaluator.log_density(point, {})) / (2 * step);
}

}  // namespace

void run_generate_quantities(Job& job) {
  const int chains = job.arguments.get<int>("num_chains");
  const Paths inputs = job.inputs("fitted_params", chains);
  const std::size_t first = job.model.column_count(Block::TransformedParameters);
  if (inputs.empty())
    throw Error(DiagnosticCode::Argument, "generate_quantities needs fitted_params: a Stan CSV file");
  if (first == job.model.column_count())
    throw Error(DiagnosticCode::Program, "the model has no generated quantities");
  const Paths outputs = job.files("output/file", chains);
  for (int chain = 0; chain < chains; ++chain) {
    const std::vector<Point> points =
        job.read_points(inputs[chain % inputs.size()], /*reads_all_rows=*/true, PointForm::Extended);
    if (std::filesystem::exists(outputs[chain]) && equivalent(outputs[chain], inputs[chain % inputs.size()]))
      throw Error(DiagnosticCode::Argument,
                  fmt::format("the output would replace the draws in {}", outputs[chain].string()));
    job.arguments.set("id", std::int64_t{job.id} + chain);
    CsvFile file = job.begin(outputs[chain], "", std::span(job.model.column_names()).subspan(first));
    ValueGenerator generator = job.generator(chain);
    const Stopwatch stopwatch;
    for (const Point& point : points) file.write_row({}, generator(point).subspan(first));
    const std::string elapsed = format_elapsed_time({{"Generated Quantities", stopwatch.seconds()}});
    file.write_comment(elapsed);
    file.close();
    cli::print(elapsed);
    show_failed_generations(generator.report);
  }
}

void run_log_prob(Job& job) {
  const auto constrained = job.arguments.get<std::string>("constrained_params");
  const auto unconstrained = job.arguments.get<std::string>("unconstrained_params");
  if (constrained.empty() == unconstrained.empty())
    throw Error(DiagnosticCode::Argument, "log_prob needs either constrained_params or unconstrained_params");
  const std::vector<Point> points = constrained.empty()
                                        ? read_unconstrained(unconstrained, job.model.dimension())
                                        : job.read_points(constrained);
  std::vector<std::string> columns = job.model.unconstrained_names(NameOrder::Stan);
  for (std::string& name : columns) name.insert(0, "g_");
  CsvFile file = job.begin(job.arguments.get<std::string>("output/file"), "lp__", columns);
  const auto evaluator = job.model.evaluator({.jacobian = job.arguments.get<bool>("jacobian")});
  std::vector<double> gradient(columns.size());
  for (const Point& point : points) {
    const double log_density = evaluator->log_density_gradient(point, gradient);
    if (!std::isfinite(log_density)) {
      if (evaluator->explain_rejection(point)) throw Error(evaluator->get_last_failure());
      std::ranges::fill(gradient, std::nan(""));
    }
    file.write_row(std::array{log_density}, gradient);
  }
  file.close();
}

void run_diagnose(Job& job) {
  const auto step = job.arguments.get<double>("epsilon");
  const auto tolerance = job.arguments.get<double>("error");
  const Point point = job.start(job.inits(1), 0);
  const std::unique_ptr<Evaluator> evaluator = job.model.evaluator();
  std::vector<double> gradient(point.size());
  const int digits = job.style().digits;
  std::string text = fmt::format("\n Log probability={:.{}g}\n\n{:>10}{:>26}{:>26}{:>26}{:>26}\n",
                                 evaluator->log_density_gradient(point, gradient), digits, "param idx",
                                 "value", "model", "finite diff", "error");
  int failures = 0;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double difference = compute_central_difference(*evaluator, point, i, step);
    text += fmt::format("{:10}", i);
    for (const double x : {point[i], gradient[i], difference, gradient[i] - difference})
      text += fmt::format("{:26.{}g}", x, digits);
    text += '\n';
    if (!(std::abs(gradient[i] - difference) <= tolerance)) ++failures;
  }
  CsvFile file = job.begin(job.arguments.get<std::string>("output/file"), "", {});
  file.write_comment(text);
  file.close();
  cli::print(text);
  if (failures > 0)
    throw Error(
        DiagnosticCode::Evaluation,
        fmt::format("{} derivatives are further than {} from finite differences", failures, tolerance));
}

}  // namespace ppc::cmdstan
