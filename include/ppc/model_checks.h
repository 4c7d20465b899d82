#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ppc/loo.h"
#include "ppc/model.h"

#pragma GCC visibility push(default)
/// Cross-validation, simulation-based calibration and power-scaling, as `docs/model-checks.md` describes.
/// They derive what they need from the model block, and ignore the model's own derivation and generated
/// quantities.
///
/// A check that refits has three steps: `plan_*`, `run_refits` and `summarize_*`. The refits are independent
/// values, so other processes can run them.
namespace ppc {

/// One fit of the model to other data.
struct Refit {
  std::uint64_t seed = 0;
  std::vector<std::size_t> held_out{};  ///< The observations to leave out, as 0-based indices of `log_lik`.
  std::vector<double>
      simulation{};  ///< Or else a draw from the prior, followed by the data simulated from it.
};

struct RefitResult {
  std::vector<double> values{};  ///< The elpd of each held-out observation, or the rank of each true value.
  bool is_reliable = true;       ///< Whether the fit's verdict has no serious finding.
  std::string failure{};         ///< Why a simulation could not be fitted. Empty if it was.
};

struct RefitPlan {
  std::vector<Refit> refits{};
  std::vector<double> pointwise_elpd{};  ///< The estimates that the refits replace. NaN where there is none.
  std::vector<Finding> findings{};
};

/// Runs each refit with its own seed and the other `options`, as many at once as `options.threads` allows.
/// The results do not depend on the threads. Throws `Cancelled` if `options.cancel` is set.
[[nodiscard]] std::vector<RefitResult> run_refits(const Model& model, std::span<const Refit> refits,
                                                  const SampleOptions& options);

struct FoldOptions {
  int fold_count = 10;  ///< It is reduced to the number of observations or groups.
  std::uint64_t seed = 0;
  /// Empty, or a label for each observation. Observations with one label are held out together.
  std::vector<double> groups{};
};

/// Plans K-fold cross-validation, with random folds whose numbers of observations or groups differ by at
/// most 1.
[[nodiscard]] RefitPlan plan_kfold(const Model& model, const FoldOptions& options);

/// Plans leave-one-out cross-validation by PSIS on `fit`, with an exact refit for each observation whose
/// Pareto k is too high. Throws `Error` unless `fit` has the model's parameters and data.
[[nodiscard]] RefitPlan plan_exact_loo(const Model& model, const Fit& fit, const SampleOptions& options);

struct CrossValidation {
  Estimate elpd;  ///< The expected log predictive density.
  std::vector<double> pointwise_elpd;
  std::size_t refit_count = 0;
  std::vector<Finding> findings;
};

[[nodiscard]] CrossValidation summarize_cross_validation(const RefitPlan& plan,
                                                         std::span<const RefitResult> results);

/// Samples the prior, and plans a refit to the data that are simulated from each of `simulation_count` draws.
[[nodiscard]] RefitPlan plan_calibration(const Model& model, int simulation_count,
                                         const SampleOptions& options);

struct Calibration {
  /// A true value is ranked among this many posterior draws, so a rank is from 0 to this.
  static constexpr int kMaxRank = 99;

  struct Quantity {
    std::string name;            ///< `lp__`, or an element of the parameters.
    std::vector<int> ranks;      ///< One for each simulation that was fitted.
    std::vector<int> histogram;  ///< The counts in equal bins.
    double p_value;              ///< Of the chi-square test that the bins are equally likely.
  };

  std::vector<Quantity> quantities;
  std::vector<Finding> findings;
};

/// Throws `Error` if no simulation could be fitted.
[[nodiscard]] Calibration summarize_calibration(const Model& model, const RefitPlan& plan,
                                                std::span<const RefitResult> results);

/// The sensitivity of each parameter to raising the prior or the likelihood to a power (Kallioinen and
/// others, 2023).
struct Sensitivity {
  static constexpr double kLimit = 0.05;

  struct Parameter {
    std::string name;
    double prior;
    double likelihood;

    /// Returns "prior-data conflict", "weak likelihood", or an empty string if `prior` is under `kLimit`.
    [[nodiscard]] std::string get_diagnosis() const;
  };

  std::vector<Parameter> parameters;
  std::vector<Finding> findings;
};

/// Reweights the draws of `fit`. Throws `Error` unless it has the model's parameters and data.
[[nodiscard]] Sensitivity compute_sensitivity(const Model& model, const Fit& fit, int threads = 0);

/// JSON adds the findings, and the pointwise elpd or the ranks.
[[nodiscard]] std::string format_check(const CrossValidation& result, TableFormat format);
[[nodiscard]] std::string format_check(const Calibration& result, TableFormat format);
[[nodiscard]] std::string format_check(const Sensitivity& result, TableFormat format);

}  // namespace ppc
#pragma GCC visibility pop
