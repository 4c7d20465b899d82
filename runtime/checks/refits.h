// What the checks share.
#pragma once
#include "ppc/model_checks.h"
#include "ppc/run_options.h"

namespace ppc::checks {

/// The derivation whose only generated quantity is `log_lik`.
inline constexpr Derivation kScoring{.log_lik = true, .omit_generated = true};

/// These two run one refit.
[[nodiscard]] RefitResult score_held_out(const Model& model, const Refit& refit, const RunOptions& options);
[[nodiscard]] RefitResult rank_simulation(const Model& model, const Refit& refit, const RunOptions& options);

/// Returns `count` seeds that are independent of each other and of a run with `seed`.
[[nodiscard]] std::vector<std::uint64_t> draw_refit_seeds(std::uint64_t seed, std::size_t count);

/// Throws `Error` unless there is a result for each refit. Returns the plan's findings, and one for
/// unreliable fits.
[[nodiscard]] std::vector<Finding> collect_findings(const RefitPlan& plan,
                                                    std::span<const RefitResult> results);

/// Throws `Error` if `fit` records other data than the model's, or is a sample of the prior.
void require_fit_of_model(const Model& model, const Fit& fit);

}  // namespace ppc::checks
