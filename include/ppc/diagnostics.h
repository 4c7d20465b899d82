#pragma once
#include <array>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/diagnostic.h"
#include "ppc/mcmc.h"

#pragma GCC visibility push(default)
namespace ppc {

inline constexpr std::array kSummaryProbabilities{0.025, 0.5, 0.975};
inline constexpr double kRhatLimit = 1.01;
inline constexpr double kMinEssPerChain = 100;

/// The posterior statistics and convergence diagnostics of one variable (Vehtari and others, 2021). The
/// diagnostics are NaN if the draws are constant, not all finite, or fewer than eight per chain.
struct Summary {
  double mean;
  double mcse;  ///< The Monte Carlo standard error of the mean.
  double sd;
  std::vector<double> quantiles;
  double ess_bulk;
  double ess_tail;
  double rhat;  ///< The larger of the rank-normalised split R-hats of the draws and of their folded form.
  /// The Monte Carlo standard error of `sd`. Heavy tails make it far larger than the ESS suggests.
  double mcse_sd = std::numeric_limits<double>::quiet_NaN();
  /// The p-value of the hypothesis that all half-chains have one distribution.
  double rhat_p_value = 0;
  /// The p-value of the hypothesis that the true bulk and tail ESS are at least twice `kMinEssPerChain` per
  /// chain.
  double ess_p_value = 0;
};

/// Returns whether R-hat is over `kRhatLimit` by more than chance explains among `variable_count` variables.
[[nodiscard]] bool has_high_rhat(const Summary& summary, std::size_t variable_count);

/// Rows of draws from several chains. Different chains may append concurrently.
class DrawTable {
 public:
  DrawTable(std::size_t columns, std::size_t chains) : columns_(columns), chains_(chains) {}
  /// Each element of `chains` holds one chain's draws in row-major order.
  DrawTable(std::size_t columns, std::vector<std::vector<double>> chains)
      : columns_(columns), chains_(std::move(chains)) {}
  /// Writes one chain's draws of a column. It may be called from any thread.
  using Source = std::function<void(std::size_t column, std::size_t chain, std::span<double> draws)>;
  /// A view of draws that are stored elsewhere. It does not support `append`.
  DrawTable(std::size_t columns, std::size_t chains, std::size_t length, Source source)
      : columns_(columns), chains_(chains), source_length_(length), source_(std::move(source)) {}

  void append(std::size_t chain, std::span<const double> row);

  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t chains() const { return chains_.size(); }
  /// Returns the row count of the shortest chain. `column` and `summarize` use that many rows of each chain.
  [[nodiscard]] std::size_t length() const;

  /// Returns the draws of column `index`, concatenated by chain.
  [[nodiscard]] std::vector<double> column(std::size_t index) const;

  /// Returns one summary per column. Throws `Error` for a probability outside [0, 1].
  [[nodiscard]] std::vector<Summary> summarize(
      int threads = 0, std::span<const double> probabilities = kSummaryProbabilities) const;

 private:
  std::size_t columns_;
  std::vector<std::vector<double>> chains_;
  std::size_t source_length_ = 0;
  Source source_;
};

/// The divergences, tree depth saturation and energy statistics of one chain's transitions.
class TransitionStatistics {
 public:
  void add(const Transition& transition, int max_depth);

  /// Returns the energy Bayesian fraction of missing information, which measures how well momentum resampling
  /// explores the energy distribution.
  [[nodiscard]] double ebfmi() const { return energy_jumps_ / energy_squares_; }

  /// Passes every member to `archive`, which saves or restores them.
  void serialize(auto& archive) {
    archive(transitions, divergences, depth_limited, last_energy_, mean_energy_, energy_squares_,
            energy_jumps_);
  }

  int transitions = 0;
  std::vector<int> divergences;  ///< The 0-based indices of the divergent transitions.
  int depth_limited = 0;

 private:
  double last_energy_ = 0;
  double mean_energy_ = 0;
  double energy_squares_ = 0;
  double energy_jumps_ = 0;
};

/// Returns, for each column, the rank-biserial correlation between divergence and the column's value: from -1
/// (the divergent draws are the lowest) to 1 (the highest), or 0 if it is not significant. `draws` has a row
/// for each transition in `chains`.
[[nodiscard]] std::vector<double> locate_divergences(const DrawTable& draws,
                                                     std::span<const TransitionStatistics> chains,
                                                     int threads = 0);

/// A warning or a note about a result.
struct Finding {
  std::string kind;     ///< A stable identifier, for scripts.
  std::string problem;  ///< It names no option, since options differ between interfaces.
  Hint help;
  std::vector<std::string> variables;  ///< The affected variables, worst first.
  bool serious = true;                 ///< Whether the results may be unreliable.

  /// Returns a warning if `serious`, and otherwise a note.
  [[nodiscard]] Diagnostic to_diagnostic() const;
  /// Formats `to_diagnostic()` with the option names of the command line.
  [[nodiscard]] std::string text() const;
};

/// Restores a `Finding::help` that was stored as the text of `Hint::format`, with the command line's flags.
[[nodiscard]] Hint parse_finding_help(std::string_view text);

struct Verdict {
  std::size_t chains = 0;
  std::size_t draws = 0;  ///< The number of draws per chain that were diagnosed.
  std::size_t divergences = 0;
  std::vector<Finding> findings;

  /// Returns whether no finding is serious.
  [[nodiscard]] bool ok() const;
};

/// Runs all convergence checks. `names`, `parameters` and, unless it is empty, `divergence_correlations`
/// (from `locate_divergences`) have one element per parameter. `chains` must not be empty.
[[nodiscard]] Verdict diagnose(std::span<const TransitionStatistics> chains,
                               std::span<const std::string> names, std::span<const Summary> parameters,
                               std::span<const double> divergence_correlations = {});

/// Adds the findings about warm-up: secondary modes, chains whose draws begin in a transient, and restarts.
/// Column 0 of `log_densities` holds the log density of each draw. Chains are numbered from `first_chain_id`.
void check_warmup(const SampleReport& report, const DrawTable& log_densities, int first_chain_id,
                  Verdict& verdict);

/// Adds a finding if `report` has any `low_bounds`.
void check_integer_bounds(const SampleReport& report, Verdict& verdict);

/// Adds a finding if generated quantities failed in any draw.
void check_generated_quantities(const SampleReport& report, Verdict& verdict);

}  // namespace ppc
#pragma GCC visibility pop
