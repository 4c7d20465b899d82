#include <algorithm>

#include "runtime/mcmc/initial_optimization.h"
#include "runtime/mcmc/mode_search.h"
#include "runtime/mcmc/reparameterization.h"
#include "runtime/mcmc/step_tuning.h"
#include "runtime/mcmc/warmup.h"

namespace ppc::mcmc {
namespace {

constexpr int kInitialGradientCount = 10;
constexpr int kSingleChainLength = 400;
/// The mode search waits for the chains to converge, but not beyond this iteration. Chains in separate modes
/// continue to it, so that slow mixing is not mistaken for separation.
constexpr int kModeConfirmationIteration = 256;
constexpr int kMaxUnconvergedLength = 654;
constexpr int kMaxRisingLength = 2676;
constexpr int kGroupMoveTrialLength = 100;

struct Schedule {
  int min_adaptation_length = kMinAdaptationLength;
  bool is_extensible = true;              ///< Whether metric adaptation may exceed its minimum length.
  std::optional<int> step_tuning_length;  ///< If absent, the step size tuning chooses.
};

/// Returns when to try a reparameterization. That precedes the mode search, whose regions are in the final
/// coordinates. Large models nearly always gain, so they spend less on measuring the alternative.
int get_trial_iteration(std::size_t dimension) { return dimension >= 400 ? 35 : 60; }

Schedule create_schedule(const SampleOptions& options) {
  if (!options.warmup && options.chains > 1) return {};
  const int length = options.warmup.value_or(kSingleChainLength);
  const int step_tuning_length =
      length < 20 ? length : std::max(std::min(length / 5 * 2, kMaxStepTuningLength), length / 10);
  return {length - step_tuning_length, !options.warmup, step_tuning_length};
}

int get_window_end(const Schedule& schedule, int begin) {
  const int end = get_next_synchronization_point(begin);
  const int min_length = schedule.min_adaptation_length;
  if (schedule.is_extensible && begin >= min_length) return end;
  return 1.25 * end > min_length ? min_length : end;  // Avoids a short final window.
}

/// Runs adaptation windows and the mode search. An extensible schedule continues until the chains are
/// stationary and have agreed in two consecutive windows, so that the last fit uses no transient draws.
/// Returns whether the chains share a metric.
bool adapt_metric(const Schedule& schedule, std::span<Chain> chains, MetricAdaptation& adaptation,
                  ModeSearch& search) {
  const SampleOptions& options = chains.front().get_options();
  const int begin = chains.front().report.warmup;
  const bool may_reparameterize =
      options.metric == MetricForm::Automatic && schedule.min_adaptation_length >= kMinAdaptationLength;
  int agreement_count = 0;
  for (int end = get_window_end(schedule, begin);; end = get_window_end(schedule, end)) {
    const int planned_length = std::max(end, schedule.min_adaptation_length) +
                               schedule.step_tuning_length.value_or(kDefaultStepTuningLength);
    const WindowStatus status = end > 0 ? adaptation.run_window(end, planned_length) : WindowStatus{};
    agreement_count = status.chains_agree ? agreement_count + 1 : 0;
    const bool is_converged = agreement_count >= 2 && status.is_stationary;
    const bool is_last = !schedule.is_extensible && end == schedule.min_adaptation_length;

    if (may_reparameterize && end == get_trial_iteration(chains.front().position.point.size()) &&
        try_reparameterization(chains, adaptation, options)) {
      agreement_count = 0;
      continue;
    }
    search.update_chain_regions();
    if (is_last || end >= kModeConfirmationIteration || (end >= kMinAdaptationLength && is_converged))
      search.search_starts();
    const bool has_restarted = search.restart_negligible_chains();
    if (has_restarted) agreement_count = 0;

    if (end < schedule.min_adaptation_length) continue;
    const bool is_progressing = status.has_rising_chain || has_restarted;
    const bool is_at_limit = end >= (is_progressing ? kMaxRisingLength : kMaxUnconvergedLength);
    if (is_last || is_at_limit) return agreement_count > 0;
    if (!is_converged || has_restarted) continue;
    const auto contains_chain = &SecondaryMode::contains_chain;
    if (end >= kModeConfirmationIteration ||
        std::ranges::none_of(search.find_secondary_modes(), contains_chain))
      return true;
  }
}

bool has_centred_group(const Chain& chain) { return std::ranges::any_of(chain.groups, &Group::centred); }

/// Returns whether every chain is still in the region that its metric was fitted to. The moves of a centred
/// group can take a chain out of a funnel in which it appeared stationary, so they are tried first.
bool verify_stationarity(std::span<Chain> chains, MetricAdaptation& adaptation,
                         const SampleOptions& options) {
  if (has_centred_group(chains.front())) {
    const int end = chains.front().report.warmup + kGroupMoveTrialLength;
    for_each_chain(chains, options.threads, [&](Chain& chain) {
      while (chain.report.warmup < end) chain.advance(end);
    });
  }
  return std::ranges::none_of(chains, [&](const Chain& chain) {
    return adaptation.get_history(chain).is_above_range(chain.position.log_density);
  });
}

void run_warmup(std::span<Chain> chains, const SampleOptions& options) {
  for_each_chain(chains, options.threads, [](Chain& chain) {
    optimize_start(chain.integrator, chain.position, kInitialGradientCount);
    chain.search_step_size();
  });
  const Schedule schedule = create_schedule(options);
  MetricAdaptation adaptation(chains, options);
  ModeSearch search(chains, adaptation, options);
  ChainReport& report = chains.front().report;
  do {
    const bool is_metric_shared = adapt_metric(schedule, chains, adaptation, search);
    report.secondary_modes = search.find_secondary_modes();
    if (is_metric_shared) adaptation.share_moves();
    tune_step_size(chains, options, is_metric_shared, schedule.step_tuning_length);
    if (report.reparameterization.empty()) adaptation.share_groups();
  } while (schedule.is_extensible && report.warmup < kMaxRisingLength &&
           !verify_stationarity(chains, adaptation, options));
  for (SecondaryMode& mode : report.secondary_modes) {
    for (std::vector<double>* center : {&mode.center, &mode.reference_center})
      *center = std::vector(std::from_range, chains.front().density->map_point(*center).point);
    mode.value = mode.center[mode.coordinate];
    mode.reference_value = mode.reference_center[mode.coordinate];
  }
}

}  // namespace

void run_pooled_warmup(std::span<Chain> chains, const SampleOptions& options) {
  if (options.warmup != 0) {
    run_warmup(chains, options);
  } else if (!options.step_size) {
    for_each_chain(chains, options.threads, &Chain::search_step_size);
  }
  for (Chain& chain : chains) {
    chain.integrator.refinement = kDefaultRefinement;
    // Rescaling takes a chain further into a funnel than trajectories do.
    if (has_centred_group(chain)) chain.integrator.refinement.max_halvings = 12;
    // In one dimension a low energy ends a trajectory at once, and overrelaxation only slows the chain.
    const std::size_t dimension = chain.position.point.size();
    if (dimension > 1) chain.kinetic_energy = 0.5 * static_cast<double>(dimension);
  }
}

}  // namespace ppc::mcmc
