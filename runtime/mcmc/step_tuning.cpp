#include "runtime/mcmc/step_tuning.h"

#include <array>
#include <cmath>
#include <ranges>

#include "runtime/mcmc/autocorrelation.h"

namespace ppc::mcmc {
namespace {

/// A refined step often ends its trajectory, as it may not be reversible. That justifies a smaller step size
/// only if it is frequent and trajectories are long: those that reach a boundary after a few steps would make
/// a U-turn there anyway.
constexpr double kMaxRefinedFraction = 0.03;
constexpr int kShortTrajectorySteps = 7;  // The number of steps in three doublings.
constexpr std::array kRaisedTargets{0.9, 0.95};

/// Stochastic approximation of the step size at which a group of chains meets a target acceptance.
class StepSizeTuner {
 public:
  StepSizeTuner(std::span<Chain> chains, double target) : chains_(chains), target_(target) {
    for (const Chain& chain : chains)
      log_step_ += std::log(chain.step_size) / static_cast<double>(chains.size());
    const Chain& first = chains.front();
    max_log_step_ = std::log(first.is_static ? kStaticDuration / 2 : first.integrator.get_max_step_size());
    set_log_step(log_step_);
  }

  /// Updates the step size from each chain's latest trajectory. Only iterations with `is_averaged` contribute
  /// to the result.
  void update(std::span<const Trajectory> trajectories, bool is_averaged) {
    double acceptance = 0;
    for (const Chain& chain : chains_) {
      const Trajectory& trajectory = trajectories[chain.index()];
      acceptance += trajectory.symmetric_acceptance / static_cast<double>(chains_.size());
      if (!is_averaged) continue;
      ++trajectory_count_;
      refined_count_ += trajectory.was_refined ? 1 : 0;
      step_count_ += trajectory.steps;
    }
    const double gain =
        2 * std::max(1.0, std::sqrt(0.15 / (1 - target_))) / std::pow(++update_count_ + 1, 0.6);
    log_step_ = std::min(log_step_ + gain * (acceptance - target_), max_log_step_);
    if (is_averaged) mean_log_step_ += (log_step_ - mean_log_step_) / ++averaged_update_count_;
    set_log_step(log_step_);
  }

  /// If trajectories were long and often refined, restarts with the next higher target, if there is one.
  /// Returns whether it did.
  bool raise_target() {
    const auto* next = std::ranges::upper_bound(kRaisedTargets, target_);
    const bool is_costly = refined_count_ > kMaxRefinedFraction * trajectory_count_ &&
                           step_count_ > kShortTrajectorySteps * trajectory_count_;
    if (next == kRaisedTargets.end() || !is_costly) return false;
    set_log_step(mean_log_step_ + 0.5 * std::log((1 - *next) / (1 - target_)));
    *this = StepSizeTuner(chains_, *next);
    return true;
  }

  void finish() { set_log_step(averaged_update_count_ > 0 ? mean_log_step_ : log_step_); }

 private:
  void set_log_step(double log_step) {
    for (Chain& chain : chains_) chain.step_size = std::exp(log_step);
  }

  std::span<Chain> chains_;
  double target_;
  double log_step_ = 0;
  double max_log_step_ = 0;
  double mean_log_step_ = 0;
  int update_count_ = 0;
  int averaged_update_count_ = 0;
  int trajectory_count_ = 0;
  int refined_count_ = 0;
  double step_count_ = 0;
};

std::vector<StepSizeTuner> create_tuners(std::span<Chain> chains, const SampleOptions& options, bool shared) {
  std::vector<StepSizeTuner> tuners;
  const std::size_t group = shared ? chains.size() : 1;
  for (std::size_t i = 0; i < chains.size(); i += group) {
    // A rejection discards a whole static trajectory, and harmonic steps leave no margin for a funnel that no
    // transform has removed.
    const bool needs_margin =
        chains[i].is_static || (chains[i].integrator.is_harmonic && !chains[i].density->transform);
    tuners.emplace_back(chains.subspan(i, group),
                        std::max(options.target_acceptance, needs_margin ? kRaisedTargets.front() : 0));
  }
  return tuners;
}

/// Refits the independence move to `draws`, which it has helped to mix. Keeps static trajectories only if
/// they have decorrelated every coordinate and its magnitude, and returns whether it does.
bool review_static_draws(std::span<Chain> chains, std::span<const Points> draws) {
  constexpr double kMaxAutocorrelation = 0.6;
  // A small step size marks a posterior that is far from normal, whose slow mixing a short window
  // understates.
  const double max_autocorrelation = chains.front().step_size < 0.4 ? 0.45 : kMaxAutocorrelation;
  const bool is_mixing = find_max_autocorrelation(draws) < max_autocorrelation &&
                         find_max_autocorrelation(fold_draws(draws)) < kMaxAutocorrelation;
  std::vector<std::span<const double>> points(std::from_range, std::views::join(draws));
  IndependenceMove move = chains.front().independence_move;
  move.fit(points);
  for (Chain& chain : chains) {
    chain.is_static = is_mixing;
    chain.independence_move = move;
  }
  return is_mixing;
}

}  // namespace

void tune_step_size(std::span<Chain> chains, const SampleOptions& options, bool shared,
                    std::optional<int> length) {
  const bool tries_static = shared && chains.front().density->transform != nullptr;
  for (Chain& chain : chains) {
    chain.integrator.refinement = kDefaultRefinement;
    chain.is_static = tries_static;
  }
  std::vector<StepSizeTuner> tuners = create_tuners(chains, options, shared);
  std::vector<Points> static_draws(chains.size());
  std::vector<Trajectory> trajectories(chains.size());
  const int start = chains.front().report.warmup;
  int iteration = 0;
  bool is_new_target = true;
  for (const int default_end : {kDefaultStepTuningLength, 80, kMaxStepTuningLength}) {
    const int end =
        length ? static_cast<int>(std::int64_t{*length} * default_end / kMaxStepTuningLength) : default_end;
    for (const int first_averaged = is_new_target ? iteration + (end - iteration) / 4 : iteration;
         iteration < end; ++iteration) {
      for_each_chain(chains, options.threads, [&](Chain& chain) {
        trajectories[chain.index()] = chain.advance(start + length.value_or(end));
        if (chain.is_static && default_end == kDefaultStepTuningLength)
          static_draws[chain.index()].emplace_back(std::from_range, chain.position.point);
      });
      for (StepSizeTuner& tuner : tuners) tuner.update(trajectories, iteration >= first_averaged);
    }
    if (default_end == kMaxStepTuningLength) break;
    is_new_target =
        tries_static && default_end == kDefaultStepTuningLength && !review_static_draws(chains, static_draws);
    if (is_new_target) tuners = create_tuners(chains, options, shared);
    for (StepSizeTuner& tuner : tuners) is_new_target |= tuner.raise_target();
    if (!is_new_target && !length) break;
  }
  for (StepSizeTuner& tuner : tuners) tuner.finish();
}

}  // namespace ppc::mcmc
