#pragma once
#include <span>
#include <string>
#include <vector>

#include "ppc/fit.h"
#include "ppc/summary_table.h"

#pragma GCC visibility push(default)
namespace ppc {

/// A sum over observations, with its standard error.
struct Estimate {
  double value = 0;
  double se = 0;
};

/// Treats `terms` as a sample of independent observations.
[[nodiscard]] Estimate sum_with_error(std::span<const double> terms);

/// Leave-one-out cross-validation by Pareto-smoothed importance sampling (Vehtari and others, 2017, 2024).
struct Loo {
  Estimate elpd;  ///< The expected log predictive density.
  Estimate effective_parameters;
  std::vector<double> pointwise_elpd;
  std::vector<double> pareto_k;  ///< Infinite where the weights' tail is too short or flat to fit.
  double k_limit = 0;            ///< An observation's estimate is unreliable above this.
};

/// Treats each column of `fit` as one observation's log likelihood. Throws `Error` if one is not finite.
[[nodiscard]] Loo psis_loo(const Fit& fit, int threads = 0);

struct ComparedRun {
  std::string name;
  Loo loo;
  Estimate difference;  ///< The elpd minus that of the best run.
};

struct Comparison {
  std::vector<ComparedRun> runs;  ///< Best first.
  std::vector<Finding> findings;
};

/// Ranks one or more fits, which are interpreted as in `psis_loo` and correspond to `names`. Throws `Error`
/// if their numbers of observations differ.
[[nodiscard]] Comparison compare(std::span<const std::string> names, std::span<const Fit> fits,
                                 int threads = 0);

/// Formats a row per run. JSON adds the pointwise statistics and the findings.
[[nodiscard]] std::string format_comparison_table(const Comparison& comparison, TableFormat format);

}  // namespace ppc
#pragma GCC visibility pop
