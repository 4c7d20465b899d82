#pragma once
#include <atomic>

#include "compiler/analysis/coordinate_roles.h"
#include "compiler/analysis/native_environment.h"
#include "compiler/analysis/recurrences.h"

namespace ppc::analysis {

/// A Gaussian approximation of the latent variables given the scale parameters. Its log density is the sum of
/// `linear`, minus half a quadratic form. Terms of the model that are normal in the latents are exact for all
/// values of the scales. The others are expanded to second order, and averaged over reference points.
struct LatentGaussian {
  /// An entry of the symmetric matrix of the quadratic form, whose rows are products of a factor and a
  /// variable. It is `weight` times the coefficient that it maps to.
  struct Coupling {
    Variable row, column;
    Node row_factor, column_factor, weight;

    bool operator==(const Coupling&) const = default;
  };

  ExpressionGraph graph;
  RecurrenceTable recurrences;
  /// These may have innovations as well as states.
  std::vector<Term> linear{};
  std::vector<std::pair<Coupling, double>> couplings{};  ///< One triangle.
  /// Sums of many terms, whose squares are the rest of the quadratic form.
  std::vector<Terms> low_rank_columns{};
  double matrix_product_work = 0;  ///< The number of multiplications in kernels, for one evaluation.
};

/// Interprets `density` on Taylor models at each of `points`, which must outlive the result. Branches on
/// parameters are taken as at that point. For a `LogitLatent`, `points` hold the variable and not its logit.
/// `density` must have no checks. Throws `AnalysisFailure` or
/// `Cancelled`.
[[nodiscard]] LatentGaussian approximate_latents(const ir::Function& density,
                                                 const NativeEnvironment& environment,
                                                 std::span<const CoordinateRole> roles,
                                                 std::span<const std::vector<double>> points,
                                                 const std::atomic<bool>* cancel);

}  // namespace ppc::analysis
