#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ppc/fit.h"
#include "ppc/run.h"

#pragma GCC visibility push(default)
namespace ppc {

/// The metadata of one chain.
struct PosteriorChain {
  std::uint64_t seed = 0;
  int id = 1;
  Tuning tuning;
  ChainReport report;
  std::vector<Transition> transitions;  ///< All NUTS transitions after warm-up, including thinned ones.
  std::vector<double> warmup_values;    ///< The warm-up rows, if they were requested.
};

/// Draws in memory, from any method. Every chain has the same length, and an approximation has one chain. The
/// summaries correspond to `names()`.
struct Posterior : FitSummary {
  /// The keys are those of Stan CSV, such as `method`, `model` and `thin`.
  std::map<std::string, std::string, std::less<>> settings;
  /// The names in Stan CSV syntax. The method's columns, which end in `__`, come first.
  std::vector<std::string> columns;
  /// The number of leading model columns that are parameters, if it is known.
  std::optional<std::size_t> parameter_count;
  std::vector<PosteriorChain> chains;
  std::vector<double> values;  ///< Indexed by chain, then draw, then column.

  std::optional<double> pareto_k;  ///< Present for an approximation.
  bool cancelled = false;          ///< Sampling ended early.
  std::string rejection_cause;     ///< As in `SampleReport`.

  /// Returns the number of draws per chain.
  [[nodiscard]] std::size_t length() const;
  /// Returns the number of the method's columns.
  [[nodiscard]] std::size_t count_method_columns() const;
  [[nodiscard]] std::span<const double> row(std::size_t chain, std::size_t draw) const;
  /// Returns `lp__` and the model's columns, in the program's syntax.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Computes summaries with the given quantiles. The MCMC diagnostics are NaN for an approximation.
  [[nodiscard]] std::vector<Summary> summarize(int threads, std::span<const double> probabilities) const;
  /// Returns a copy for the report, `psis_loo` or `generate`. Throws `Error` for an unknown variable, or if
  /// there are no draws.
  [[nodiscard]] Fit fit(std::span<const std::string> variables = {}) const;
};

/// Produces the same draws as `run`, in memory. If it is cancelled, it returns the draws so far.
[[nodiscard]] Posterior sample_posterior(const Model& model, const RunOptions& options,
                                         const RunCallbacks& callbacks = {});

/// The same for a density without a model, whose coordinates are the columns `x.1`, `x.2` and so on. `keep`
/// and `inits` must be empty. `get_density` is as for `sample`.
[[nodiscard]] Posterior sample_posterior(const std::function<Density&(int chain)>& get_density,
                                         const RunOptions& options, const RunCallbacks& callbacks = {});

/// Combines the chains of runs of one model and data, and diagnoses them together. Throws `Error` if they are
/// incompatible, or if a chain occurs twice.
[[nodiscard]] Posterior merge(std::span<const Posterior* const> parts, int threads = 0);

/// Reads as `read_fit` does, and also reads the method's columns. The warm-up and the metric are omitted.
[[nodiscard]] Posterior read_posterior(std::span<const std::filesystem::path> paths,
                                       const ReadOptions& options = {});

/// The name of the file in which `save` writes an approximation.
inline constexpr std::string_view kApproximationFile = "approximation.csv";

/// Writes Stan CSV into an existing directory, as the command line does, and returns the files. Throws
/// `Error` if one exists already.
std::vector<std::filesystem::path> save(const Posterior& posterior, const std::filesystem::path& directory);

}  // namespace ppc
#pragma GCC visibility pop
