#include "runtime/model/fit_transform.h"

#include <algorithm>
#include <cmath>

#include "compiler/autodiff/second_order.h"
#include "ppc/error.h"
#include "runtime/model/analysis_module.h"
#include "runtime/model/states.h"
#include "runtime/transform/planner.h"
#include "support/fork_guard.h"

namespace ppc::model {
namespace {

using analysis::CoordinateRole;

constexpr std::int64_t kMinLatentCount = 8;

using Points = std::vector<std::vector<double>>;

std::vector<transform::ParameterBlock> get_parameter_blocks(const BoundProgram& program) {
  const lower::Storage& storage = program.get_storage();
  std::vector<transform::ParameterBlock> blocks;
  for (const ast::Declaration* declaration : lower::declarations(program.get_program().parameters)) {
    transform::ParameterBlock& block = blocks.emplace_back(declaration->variable->name);
    block.is_logarithm = declaration->type->lower && !declaration->type->upper;
    block.is_logit = declaration->type->lower && declaration->type->upper;
    for (const lower::Field& field : storage.fields(*declaration->variable)) {
      block.coordinate_count +=
          std::ranges::fold_left(storage.get_unconstrained_shape(field), std::int64_t{1}, std::multiplies());
    }
  }
  return blocks;
}

/// A program is usually linear in a parameter with two bounds, and not in its logit. So such a latent that
/// stays away from its bounds is approximated on its own scale, to which its `points` are converted.
void select_logit_blocks(std::span<transform::ParameterBlock> blocks, std::span<CoordinateRole> roles,
                         Points& points) {
  constexpr double kMaxRootMeanSquare = 2;
  std::size_t end = 0;
  for (transform::ParameterBlock& block : blocks) {
    const std::size_t count = block.coordinate_count;
    const std::size_t begin = std::exchange(end, end + count);
    double squares = 0;
    for (const std::vector<double>& point : points) {
      for (const double x : std::span(point).subspan(begin, count)) squares += x * x;
    }
    block.is_logit &=
        std::cmp_equal(std::ranges::count(roles.subspan(begin, count), CoordinateRole::Latent), count) &&
        std::sqrt(squares / static_cast<double>(count * points.size())) < kMaxRootMeanSquare;
    if (!block.is_logit) continue;
    std::ranges::fill(roles.subspan(begin, count), CoordinateRole::LogitLatent);
    for (std::vector<double>& point : points) {
      for (double& x : std::span(point).subspan(begin, count)) x = 1 / (1 + std::exp(-x));
    }
  }
}

/// With a solver or a decomposition, declared partials have no derivatives of their own, so fewer terms have
/// their curvature.
lower::Lowered lower_with_curvature(const BoundProgram& program, const Build& gradient,
                                    const std::atomic<bool>* cancel) {
  const auto lower_at_order = [&](int order) {
    return lower_marginal_density(
        program,
        {.explain = false, .derivative_order = order, .drop_constants = true, .jacobian = gradient.jacobian},
        cancel);
  };
  try {
    return lower_at_order(2);
  } catch (const NoSecondDerivative&) {
    return lower_at_order(1);
  }
}

/// `code_ns` is the estimated time of the gradient, without its matrix products.
std::unique_ptr<Transform> fit_to_density(const AnalysisModule& module,
                                          std::vector<transform::ParameterBlock> blocks, Points points,
                                          double code_ns, const std::atomic<bool>* cancel) {
  constexpr double kNanosecondsPerProduct = 0.25;
  std::vector roles = analysis::classify_coordinates(module.get_density());
  if (!std::ranges::contains(roles, CoordinateRole::Scale) ||
      std::ranges::count(roles, CoordinateRole::Latent) < kMinLatentCount)
    return nullptr;
  select_logit_blocks(blocks, roles, points);
  analysis::LatentGaussian gaussian =
      analysis::approximate_latents(module.get_density(), module.get_environment(), roles, points, cancel);
  const double gradient_ns = code_ns + kNanosecondsPerProduct * gaussian.matrix_product_work;
  auto plan = transform::plan_transform(std::move(gaussian), points, blocks, gradient_ns);
  return plan ? transform::create_transform(std::move(plan)) : nullptr;
}

}  // namespace

double estimate_code_time(const BoundProgram& program, const Build& gradient,
                          const std::atomic<bool>* cancel) {
  constexpr double kNanosecondsPerCycle = 0.13;  // Of the scalar cost model, in vectorized code.
  return kNanosecondsPerCycle * program.get_function(gradient, cancel).code.estimated_cycles;
}

std::unique_ptr<Transform> fit_transform(const BoundProgram& program, const Build& gradient,
                                         std::span<const std::vector<double>> points,
                                         const std::atomic<bool>* cancel) {
  constexpr double kMaxTotalGradientTime = 2e6;  // Bounds the time of the analysis, which is proportional.
  if (program.get_storage().dimension() <= kMinLatentCount) return nullptr;
  const double code_ns = estimate_code_time(program, gradient, cancel);
  const auto max_point_count = static_cast<std::size_t>(std::max(2.0, kMaxTotalGradientTime / (code_ns + 1)));
  points = points.first(std::min(points.size(), max_point_count));

  std::unique_ptr<Transform> result;
  try {
    const ForkGuard guard;
    process_module([&] { return lower_with_curvature(program, gradient, cancel); },
                   [&](lower::Lowered& lowered) {
                     result = fit_to_density(AnalysisModule(lowered, cancel), get_parameter_blocks(program),
                                             Points(std::from_range, points), code_ns, cancel);
                   });
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception&) {
    // The analysis cannot follow the program.
    return nullptr;
  }
  return result;
}

}  // namespace ppc::model
