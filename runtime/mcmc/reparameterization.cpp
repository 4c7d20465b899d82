#include "runtime/mcmc/reparameterization.h"

#include <cmath>
#include <ranges>

#include "runtime/mcmc/autocorrelation.h"
#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {
namespace {

/// Consecutive draws of each chain, in the density's own coordinates, and their cost.
struct DrawSample {
  std::vector<Points> chains;
  double mean_step_count = 0;
};

DrawSample collect_draws(std::span<Chain> chains, MetricAdaptation& adaptation) {
  DrawSample sample;
  for (Chain& chain : chains) {
    const WarmupHistory& history = adaptation.get_history(chain);
    Points& points = sample.chains.emplace_back();
    for (const Position* position : history.get_window_draws())
      points.emplace_back(std::from_range, chain.density->map_point(position->point).point);
    sample.mean_step_count += history.get_mean_step_count() / static_cast<double>(chains.size());
  }
  return sample;
}

/// Returns draws from the second half of the window, latest first and alternating between chains.
Points select_reference_points(const DrawSample& sample, std::size_t point_count) {
  const std::size_t count_per_chain = (point_count - 1) / sample.chains.size() + 1;
  Points points;
  for (std::size_t k = 0; k < count_per_chain; ++k) {
    for (const Points& draws : sample.chains) {
      if (k < draws.size() && points.size() < point_count)
        points.push_back(draws[draws.size() - 1 - std::max(k, k * draws.size() / (2 * count_per_chain))]);
    }
  }
  return points;
}

/// Returns the leapfrog steps per effective draw of the slowest coordinate, as if it were an AR(1) process.
double estimate_steps_per_effective_draw(const DrawSample& sample) {
  const double correlation = find_max_autocorrelation(sample.chains);
  return sample.mean_step_count * (1 + correlation) / (1 - correlation);
}

/// Unrecorded chains that continue from the given ones under a transform.
class ProbeChains {
 public:
  ProbeChains(std::span<Chain> owners, const SampleOptions& options) : owners_(owners), options_(options) {}

  /// Runs `length` warm-up transitions from the last positions. Returns nothing if a start is not finite.
  std::optional<DrawSample> run(const Transform& transform, int length) {
    std::vector<Chain> previous = std::exchange(chains, {});
    chains.reserve(owners_.size());
    ++run_count_;
    for (Chain& owner : owners_) {
      const Chain& source = previous.empty() ? owner : previous[owner.index()];
      Chain& probe = chains.emplace_back(
          owner.index(), owner.density->original, options_, no_callbacks_,
          Rng(create_chain_stream(options_, owner.index(), Stream::Reparameterization)(), run_count_));
      std::ranges::copy(source.density->map_point(source.position.point).point, probe.position.point.begin());
      probe.set_transform(transform.clone());
      if (!probe.position.is_finite()) return std::nullopt;
      probe.integrator.metric = create_initial_metric(probe.position);
    }
    for_each_chain(chains, options_.threads, &Chain::search_step_size);
    MetricAdaptation adaptation(chains, options_);
    for (int end = 0; end < length;) {
      end = get_next_synchronization_point(end);
      adaptation.run_window(end, length);
    }
    for (Chain& owner : owners_) {
      Chain& probe = chains[owner.index()];
      owner.integrator.unreported_gradients += probe.integrator.take_gradient_count();
      owner.report.warmup_seconds += probe.report.warmup_seconds;
    }
    return collect_draws(chains, adaptation);
  }

  std::vector<Chain> chains;

 private:
  /// Whitened coordinates have unit scale. A large gradient marks the others, whose scales are smaller.
  static Metric create_initial_metric(const Position& position) {
    std::vector<double> scales;
    for (const double gradient : position.gradient)
      scales.push_back(1 / std::sqrt(std::max(1.0, std::abs(gradient))));
    return {scales, {}};
  }

  std::span<Chain> owners_;
  const SampleOptions& options_;
  SampleCallbacks no_callbacks_;
  int run_count_ = 0;
};

}  // namespace

bool try_reparameterization(std::span<Chain> chains, MetricAdaptation& adaptation,
                            const SampleOptions& options) {
  constexpr double kMinStepsPerEffectiveDraw = 4;    // Under a perfect transform.
  constexpr double kExpensiveGradientTime = 40'000;  // In nanoseconds.
  // The gain from a perfect transform that justifies a trial. A quick run would notice the time of the
  // analysis.
  const double min_gain =
      chains.front().density->original.estimate_gradient_time() > kExpensiveGradientTime ? 3 : 8;
  DrawSample sample = collect_draws(chains, adaptation);
  // The more effects a scale has, the slower it diffuses, and the more a short window underestimates the
  // cost.
  const double underestimation =
      std::clamp(static_cast<double>(chains.front().position.point.size()) / 500, 1.0, 5.0);
  const double max_cost = underestimation * estimate_steps_per_effective_draw(sample);
  if (max_cost < min_gain * kMinStepsPerEffectiveDraw) return false;

  // The second fit uses the better draws that the first one gives.
  struct Round {
    std::size_t point_count;
    int length;
    double max_cost_factor;
  };
  ProbeChains probes(chains, options);
  std::unique_ptr<Transform> transform;
  Points points;
  for (const Round& round : {Round{4, 20, 8}, Round{16, 35, 1}}) {
    points = select_reference_points(sample, round.point_count);
    if (points.empty()) return false;
    chains.front().run_timed(
        [&](Chain& chain) { transform = chain.density->original.fit_transform(points); });
    if (transform)
      chains.front().density->local_scale_groups.assign_range(transform->get_local_scale_groups());
    if (!transform || transform->get_relative_cost() * kMinStepsPerEffectiveDraw > max_cost) return false;
    std::optional<DrawSample> probe_sample = probes.run(*transform, round.length);
    if (!probe_sample) return false;
    sample = std::move(*probe_sample);
    const double cost = transform->get_relative_cost() * estimate_steps_per_effective_draw(sample);
    if (cost > round.max_cost_factor * max_cost) return false;
  }

  for (Chain& chain : chains) {
    Chain& probe = probes.chains[chain.index()];
    chain.density->transform = std::move(probe.density->transform);
    chain.position = probe.position;
    chain.integrator.metric = probe.integrator.metric;
    chain.step_size = probe.step_size;
    chain.integrator.is_harmonic = true;
    adaptation.get_history(chain) = {};
  }
  chains.front().density->reference_points = std::move(points);
  chains.front().report.reparameterization = transform->describe();
  return true;
}

}  // namespace ppc::mcmc
