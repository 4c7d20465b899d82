#include "interfaces/cli/eval.h"

#include <algorithm>
#include <ctime>
#include <limits>

#include "interfaces/console/console.h"
#include "ppc/evaluations.h"

namespace ppc::cli {
namespace {

/// Returns the processor time per gradient: the minimum over five batches of at least 20 ms each.
double measure_gradient_nanoseconds(Density& density, const Points& points) {
  constexpr double kMinBatchNanoseconds = 20e6;
  std::vector<double> gradient(density.dimension());
  double best = std::numeric_limits<double>::infinity();
  std::size_t rounds = 1;
  for (int batches = 0; batches < 5;) {
    const std::clock_t start = std::clock();
    for (std::size_t round = 0; round < rounds; ++round) {
      for (const std::vector<double>& point : points) density.log_density_gradient(point, gradient);
    }
    const double elapsed = static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC;
    if (elapsed < kMinBatchNanoseconds) {
      rounds *= 2;
    } else {
      best = std::min(best, elapsed / static_cast<double>(rounds * points.size()));
      ++batches;
    }
  }
  return best;
}

}  // namespace

void eval(const ModelArguments& model_arguments, const EvalArguments& arguments) {
  const Model model = load_model(model_arguments, {.print = show});
  const Points points = read_points(arguments.points, model.dimension());
  std::optional<double> nanoseconds;
  if (arguments.time) nanoseconds = measure_gradient_nanoseconds(*model.evaluator(), points);
  print(format_evaluations_json(model, points, nanoseconds, show));
}

}  // namespace ppc::cli
