#include "runtime/mcmc/history.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "ppc/diagnostics.h"

namespace ppc::mcmc {
namespace {

double compute_squared_norm(const Vector& gradient, std::span<const double> scale) {
  double sum = 0;
  for (std::size_t i = 0; i < scale.size(); ++i) sum += std::pow(gradient[i] * scale[i], 2);
  return sum;
}

Window get_positions(const auto& entries) {
  return {std::from_range, std::views::transform(entries, [](const auto& entry) { return &entry.position; })};
}

}  // namespace

Moments compute_moments(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

double get_log_density_scale(std::size_t dimension) {
  return 3 + std::sqrt(static_cast<double>(dimension) / 2);
}

void WarmupHistory::begin_window(int begin, int end, const Metric& metric) {
  window_begin_ = begin;
  window_midpoint_ = std::midpoint(begin, end);
  first_retained_iteration_ = static_cast<int>(0.4 * end);
  stride_ = 1 + end / 500;  // Bounds the memory and the cost of a fit.
  std::erase_if(entries_, [&](const Entry& entry) { return entry.iteration < first_retained_iteration_; });
  is_first_window_ = log_densities_.empty();
  log_densities_.clear();
  step_count_ = 0;
  metric_ = metric;
}

void WarmupHistory::record_transition(int iteration, const Trajectory& trajectory, const Position& position) {
  log_densities_.push_back(position.log_density);
  step_count_ += trajectory.steps;
  const bool is_informative = trajectory.moved && !(trajectory.divergent && trajectory.steps <= 4);
  if (is_informative && iteration >= first_retained_iteration_ && iteration % stride_ == 0)
    entries_.push_back({iteration, position});
}

Window WarmupHistory::get_window_draws() const { return get_positions(get_entries_from(window_begin_)); }

double WarmupHistory::get_mean_log_density() const { return compute_moments(get_second_half()).mean; }

double WarmupHistory::get_log_density_change() const {
  return 2 * (get_mean_log_density() - compute_moments(log_densities_).mean);
}

bool WarmupHistory::is_rising() const {
  const std::span<const double> values = log_densities_;
  return compute_moments(values.last(1 + values.size() / 10)).mean >
         std::ranges::max(values.first((values.size() + 1) / 2)) + 2 * get_scale();
}

bool WarmupHistory::has_trend() const {
  // A linear trend changes the mean by sqrt(12) standard deviations of the second half.
  return is_rising() ||
         std::abs(get_log_density_change()) > get_scale() + 2 * compute_moments(get_second_half()).sd;
}

bool WarmupHistory::is_above_range(double log_density) const {
  if (log_densities_.empty()) return false;
  const auto [mean, sd] = compute_moments(log_densities_);
  return log_density > mean + 5 * get_scale() + 8 * sd;
}

GradientLimit WarmupHistory::compute_gradient_limit(std::span<const double> scale) const {
  constexpr double kMargin = 2;
  double max_squared_norm = 0;
  for (const Entry& entry : get_entries_from(window_midpoint_))
    max_squared_norm = std::max(max_squared_norm, compute_squared_norm(entry.position.gradient, scale));
  return {scale, max_squared_norm > 0 ? kMargin * max_squared_norm : INFINITY};
}

Window WarmupHistory::get_draws_after_transient(const GradientLimit& limit) const {
  return get_positions(get_entries_after_transient(limit));
}

bool WarmupHistory::is_stationary(const GradientLimit& limit) const {
  const std::span<const Entry> entries = get_entries_after_transient(limit);
  return !entries.empty() && entries.front().iteration < window_midpoint_ && !has_trend();
}

std::span<const double> WarmupHistory::get_second_half() const {
  return get_log_densities().subspan(log_densities_.size() / 2);
}

std::span<const WarmupHistory::Entry> WarmupHistory::get_entries_from(int iteration) const {
  return {std::ranges::lower_bound(entries_, iteration, {}, &Entry::iteration), entries_.end()};
}

std::span<const WarmupHistory::Entry> WarmupHistory::get_entries_after_transient(
    const GradientLimit& limit) const {
  if (entries_.empty()) return {};
  const double min_log_density = std::ranges::min(get_second_half()) - get_scale();
  const auto is_typical = [&](const Entry& entry) {
    return entry.position.log_density >= min_log_density &&
           compute_squared_norm(entry.position.gradient, limit.scale) <= limit.max_squared_norm;
  };
  return {std::ranges::find_if(entries_, is_typical), entries_.end()};
}

bool have_equal_log_densities(std::span<const WarmupHistory> histories) {
  DrawTable table(1, histories.size());
  for (std::size_t chain = 0; chain < histories.size(); ++chain) {
    for (const double& value : histories[chain].get_log_densities()) table.append(chain, {&value, 1});
  }
  const Summary summary = table.summarize(1).front();
  return summary.rhat <= 1.2 || summary.sd == 0;
}

}  // namespace ppc::mcmc
