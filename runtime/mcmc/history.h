#pragma once
#include <optional>
#include <span>
#include <vector>

#include "runtime/mcmc/fisher_metric.h"
#include "runtime/mcmc/nuts.h"

namespace ppc::mcmc {

struct Moments {
  double mean = 0;
  double sd = 0;
};

/// Returns the mean and the population standard deviation of `values`, which must not be empty.
[[nodiscard]] Moments compute_moments(std::span<const double> values);

/// Returns an upper estimate of the standard deviation of the log density at equilibrium. For a Gaussian the
/// exact value is sqrt(`dimension` / 2).
[[nodiscard]] double get_log_density_scale(std::size_t dimension);

/// An upper limit on the squared norm of the gradient, after each coordinate is multiplied by `scale`.
struct GradientLimit {
  std::span<const double> scale;
  double max_squared_norm = 0;
};

/// The recent warm-up draws of one chain. An adaptation window runs from one synchronization point to the
/// next; the history retains the last 60% of the iterations so far.
class WarmupHistory {
 public:
  /// Starts the window of iterations from `begin` to `end`, which is sampled under `metric`.
  void begin_window(int begin, int end, const Metric& metric);
  void record_transition(int iteration, const Trajectory& trajectory, const Position& position);

  [[nodiscard]] bool is_first_window() const { return is_first_window_; }
  /// Returns the metric of the current window, which was fitted without that window's draws.
  [[nodiscard]] const Metric& get_metric() const { return *metric_; }
  /// Returns the retained draws of the current window.
  [[nodiscard]] Window get_window_draws() const;
  /// Returns the log density after every transition of the current window.
  [[nodiscard]] std::span<const double> get_log_densities() const { return log_densities_; }

  [[nodiscard]] double get_mean_step_count() const {
    return step_count_ / static_cast<double>(log_densities_.size());
  }
  /// Returns the mean log density over the second half of the current window.
  [[nodiscard]] double get_mean_log_density() const;
  /// Returns the change in mean log density from the first half of the current window to the second.
  [[nodiscard]] double get_log_density_change() const;
  /// Returns whether the log density at the end of the current window is well above all of its first half.
  [[nodiscard]] bool is_rising() const;
  /// Returns whether it is rising, or its change is more than the fluctuation in the second half explains.
  [[nodiscard]] bool has_trend() const;
  /// Returns whether `log_density` is too high to be a later draw from the current window's distribution.
  [[nodiscard]] bool is_above_range(double log_density) const;

  /// Returns a limit that the gradients in the second half of the current window satisfy with a margin.
  [[nodiscard]] GradientLimit compute_gradient_limit(std::span<const double> scale) const;
  /// Returns the retained draws from the first one that satisfies `limit` and has reached the final range of
  /// the log density. The log density alone does not reveal a transient through the neck of a funnel.
  [[nodiscard]] Window get_draws_after_transient(const GradientLimit& limit) const;
  /// Returns whether the transient ended before the second half of the current window, which has no trend.
  [[nodiscard]] bool is_stationary(const GradientLimit& limit) const;

 private:
  struct Entry {
    int iteration;
    Position position;
  };

  [[nodiscard]] double get_scale() const { return get_log_density_scale(metric_->scale().size()); }
  [[nodiscard]] std::span<const double> get_second_half() const;
  [[nodiscard]] std::span<const Entry> get_entries_from(int iteration) const;
  [[nodiscard]] std::span<const Entry> get_entries_after_transient(const GradientLimit& limit) const;

  std::vector<Entry> entries_;
  std::vector<double> log_densities_;
  std::optional<Metric> metric_;
  bool is_first_window_ = true;
  int window_begin_ = 0;
  int window_midpoint_ = 0;
  int first_retained_iteration_ = 0;
  int stride_ = 1;
  double step_count_ = 0;  ///< The number of leapfrog steps in the current window.
};

/// Returns whether the split R-hat of the log density over the current window is at most 1.2.
[[nodiscard]] bool have_equal_log_densities(std::span<const WarmupHistory> histories);

}  // namespace ppc::mcmc
