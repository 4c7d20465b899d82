#include "runtime/mcmc/metric_adaptation.h"

#include <array>
#include <cmath>
#include <limits>

#include "runtime/mcmc/dual_averaging.h"
#include "runtime/mcmc/krylov_axes.h"
#include "runtime/mcmc/step_tuning.h"

namespace ppc::mcmc {
namespace {

/// Up to this iteration, chains that disagree are assumed to be converging to one region and share a metric.
constexpr int kMaxForcedPoolingIteration = 160;
/// In fewer dimensions plain leapfrog steps are nearly as long, unless a transform has whitened the density.
constexpr std::size_t kMinHarmonicDimension = 200;
constexpr double kTargetAcceptance = 0.7;

/// Long trajectories are wasted while the metric is inaccurate.
int get_depth_limit(int iteration, int max_depth) {
  if (iteration < 40) return std::min(max_depth, 5);
  return iteration < kMinAdaptationLength ? std::min(max_depth, 7) : max_depth;
}

AxisFinder create_axis_finder(Chain& chain) {
  if (!chain.density->transform) return {};
  return [&chain](std::span<const double> scale) {
    AuxiliaryObjective objective(chain);
    return find_krylov_axes(objective, chain.position, *chain.density, scale);
  };
}

}  // namespace

int get_next_synchronization_point(int iteration) {
  for (const int point : {10, 20, 35, 60, 100}) {
    if (iteration < point) return point;
  }
  return static_cast<int>(std::min<double>(1.6 * iteration, std::numeric_limits<int>::max()));
}

MetricAdaptation::MetricAdaptation(std::span<Chain> chains, const SampleOptions& options)
    : chains_(chains), options_(options), histories_(chains.size()) {}

WindowStatus MetricAdaptation::run_window(int end, int planned_length) {
  for_each_chain(chains_, options_.threads, [&](Chain& chain) { advance_chain(chain, end, planned_length); });

  const WarmupHistory& highest =
      *std::ranges::max_element(histories_, {}, &WarmupHistory::get_mean_log_density);
  const Metric& previous_metric = highest.get_metric();
  const bool have_equal_distributions = have_equal_log_densities(histories_);
  std::vector<const Chain*> pooled_chains = select_pooled_chains(highest, have_equal_distributions);
  const GradientLimit limit = compute_shared_limit(pooled_chains, previous_metric.scale());
  WindowStatus status{.chains_agree = have_equal_distributions && pooled_chains.size() == chains_.size(),
                      .is_stationary = true};
  for (const WarmupHistory& history : histories_) {
    status.is_stationary &= history.is_stationary(limit);
    status.has_rising_chain |= history.is_rising();
  }
  if (!status.chains_agree && end > kMaxForcedPoolingIteration) pooled_chains.clear();

  std::vector<Window> windows;
  windows.reserve(pooled_chains.size());
  for (const Chain* chain : pooled_chains)
    windows.push_back(get_history(*chain).get_draws_after_transient(limit));
  const Metric pooled_metric =
      fit_fisher_metric(windows, previous_metric, options_.metric, create_axis_finder(chains_.front()));
  for_each_chain(chains_, options_.threads, [&](Chain& chain) {
    Metric& metric = chain.integrator.metric;
    metric = std::ranges::contains(pooled_chains, &chain)
                 ? pooled_metric
                 : fit_fisher_metric(std::array{get_own_draws(chain)}, metric, options_.metric,
                                     create_axis_finder(chain));
    chain.integrator.is_harmonic =
        chain.position.point.size() >= kMinHarmonicDimension || chain.density->transform != nullptr;
    chain.search_step_size();
  });
  return status;
}

void MetricAdaptation::share_groups() {
  std::vector<Window> windows;
  windows.reserve(chains_.size());
  for (const Chain& chain : chains_) windows.push_back(get_own_draws(chain));
  chains_.front().detect_groups(windows);
  for (Chain& chain : chains_.subspan(1)) chain.groups = chains_.front().groups;
}

void MetricAdaptation::share_moves() {
  Chain& first = chains_.front();
  Window draws;
  for (const Chain& chain : chains_) draws.append_range(get_own_draws(chain));
  first.run_timed([&](Chain& chain) { chain.select_moves(draws); });
  for (Chain& chain : chains_.subspan(1)) {
    chain.independence_move = first.independence_move;
    chain.exchange_move = first.exchange_move;
  }
}

void MetricAdaptation::advance_chain(Chain& chain, int end, int planned_length) {
  const int begin = chain.report.warmup;
  WarmupHistory& history = get_history(chain);
  history.begin_window(begin, end, chain.integrator.metric);
  DualAveraging averaging(chain.step_size, kTargetAcceptance);
  for (int iteration = begin; iteration < end; ++iteration) {
    chain.max_depth = get_depth_limit(iteration, options_.max_depth);
    const Trajectory trajectory = chain.advance(planned_length);
    history.record_transition(iteration, trajectory, chain.position);
    if (history.is_first_window()) {
      // Before the first fit, the appropriate step size may change by orders of magnitude.
      chain.step_size =
          std::min(averaging.update(trajectory.acceptance), chain.integrator.get_max_valid_step_size());
    } else {
      const double change =
          2 * (trajectory.acceptance - kTargetAcceptance) / std::sqrt(iteration - begin + 2);
      chain.step_size = std::min(chain.step_size * std::exp(change), chain.integrator.get_max_step_size());
    }
  }
  chain.max_depth = options_.max_depth;
}

std::vector<const Chain*> MetricAdaptation::select_pooled_chains(const WarmupHistory& highest,
                                                                 bool have_equal_distributions) {
  const double max_gap = 5 * get_log_density_scale(chains_.front().position.point.size());
  std::vector<const Chain*> pooled_chains;
  for (const Chain& chain : chains_) {
    const WarmupHistory& history = get_history(chain);
    // R-hat can miss one outlier among many chains. Along a funnel, distant chains still overlap in range.
    const bool overlaps =
        std::ranges::max(history.get_log_densities()) >= std::ranges::min(highest.get_log_densities());
    const bool is_far_below = highest.get_mean_log_density() - history.get_mean_log_density() > max_gap;
    if (!is_far_below || (have_equal_distributions && overlaps)) pooled_chains.push_back(&chain);
  }
  return pooled_chains;
}

GradientLimit MetricAdaptation::compute_shared_limit(std::span<const Chain* const> chains,
                                                     std::span<const double> scale) {
  std::vector<GradientLimit> limits;
  limits.reserve(chains.size());
  for (const Chain* chain : chains) limits.push_back(get_history(*chain).compute_gradient_limit(scale));
  const auto median = limits.begin() + (std::ssize(limits) - 1) / 2;
  std::ranges::nth_element(limits, median, {}, &GradientLimit::max_squared_norm);
  return *median;
}

Window MetricAdaptation::get_own_draws(const Chain& chain) {
  const WarmupHistory& history = get_history(chain);
  return history.get_draws_after_transient(history.compute_gradient_limit(chain.integrator.metric.scale()));
}

}  // namespace ppc::mcmc
