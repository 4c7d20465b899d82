#pragma once
#include "compiler/analysis/expression_graph.h"
#include "ppc/transform.h"
#include "runtime/transform/gaussian_map.h"

namespace ppc::transform {

/// The immutable description of a transform that whitens the latent variables, given the scale parameters.
/// Every other coordinate maps to itself.
struct TransformPlan {
  /// Consecutive entries.
  struct Run {
    int first;
    int count;
  };

  /// The contributions that are proportional to one expression, to the entries of a `GaussianMap`.
  struct Component {
    analysis::Node factor;
    std::vector<Run> runs;
    std::vector<double> coefficients;  ///< One for each entry of the runs.
  };

  /// `coefficient` × `factor` × the coordinate `index`. The index after the last coordinate stands for 1.
  struct StepTerm {
    int index;
    analysis::Node factor;
    double coefficient;
  };

  analysis::ExpressionProgram program;  ///< It reads only coordinates that are not whitened.
  std::vector<double> fallback_values;  ///< The values of its nodes at a reference point.
  LdlPattern pattern;
  std::vector<int> coordinates;  ///< The coordinate of each latent variable, in elimination order.
  std::vector<double> constant_entries;
  std::vector<Component> components;
  /// Each step replaces the state of a recurrence by its innovation, which is the sum of the step's terms.
  /// The first term has the state itself. The steps run in reverse order.
  std::vector<StepTerm> step_terms;
  std::vector<int> step_starts{0};
  analysis::Node step_log_jacobian = analysis::kOne;
  std::vector<int> logit_coordinates;  ///< Those that are the extended logits of their variables.
  std::vector<std::vector<int>> local_scale_groups;
  std::size_t dimension = 0;
  double relative_cost = 1;
  std::string description;
};

/// The inverse of the logit function, continued linearly below 0.01 and above 0.99.
[[nodiscard]] double invert_extended_logit(double x);

/// Where the precision matrix is singular, or so large that rounding would swamp the whitened variables, the
/// transform uses `fallback_values`. That choice does not depend on the whitened variables, so the transform
/// is a bijection everywhere.
[[nodiscard]] std::unique_ptr<Transform> create_transform(std::shared_ptr<const TransformPlan> plan);

/// Sets the entries of `map` from the `values` of the nodes of the plan's program.
void assemble_entries(const TransformPlan& plan, std::span<const double> values, GaussianMap& map);

}  // namespace ppc::transform
