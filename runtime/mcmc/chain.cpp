#include "runtime/mcmc/chain.h"

#include <chrono>
#include <cmath>

#include "runtime/mcmc/metric_entries.h"
#include "runtime/mcmc/streams.h"
#include "support/parallel.h"

namespace ppc::mcmc {

Chain::Chain(int index, Density& density, const SampleOptions& options, const SampleCallbacks& callbacks)
    : Chain(index, density, options, callbacks, create_chain_stream(options, index, Stream::Sampler)) {}

Chain::Chain(int index, Density& original, const SampleOptions& options, const SampleCallbacks& callbacks,
             const Rng& rng)
    : density(std::make_unique<TransformedDensity>(original)),
      integrator(*density, options.cancel),
      position(original.dimension()),
      max_depth(options.max_depth),
      index_(index),
      options_(options),
      callbacks_(callbacks),
      rng_(rng),
      nuts_(original.dimension()),
      proposal_(original.dimension()) {
  integrator.transformed_density = density.get();
  jitter = options.step_jitter.value_or(options.adaptation == Adaptation::Pooled ? 0.1 : 0);
  const std::size_t dimension = position.point.size();
  const auto& given = options_.inverse_metrics;
  step_size = options_.step_size.value_or(1);
  integrator.metric = given.empty()
                          ? Metric(dimension)
                          : parse_inverse_metric(given[index_ % given.size()], dimension, options_.metric);
}

void Chain::find_start() {
  position = integrator.find_start(rng_, options_.init_radius, callbacks_.on_start, index_);
}

void Chain::set_transform(std::unique_ptr<Transform> transform) {
  transform->invert(position.point);
  density->transform = std::move(transform);
  integrator.evaluate(position);
}

StartHook Chain::get_start_hook() const {
  return [this](int index, std::span<double> point) {
    std::optional<Diagnostic> rejection;
    if (callbacks_.on_start) rejection = callbacks_.on_start(index, point);
    if (density->transform) density->transform->invert(point);
    return rejection;
  };
}

void Chain::search_step_size() {
  constexpr double kMinSearchStep = 1e-100;
  constexpr double kMaxSearchStep = 1e7;  // Reached on a flat density.
  const double max_step = integrator.get_max_valid_step_size();
  step_size = std::min(step_size, max_step);
  State state(position.point.size());
  const auto is_acceptable = [&] {
    integrator.sample_momentum(position, rng_, state);
    const double start = state.energy();
    integrator.leapfrog(state, step_size);
    return start - state.energy() > std::log(0.8);
  };
  const bool grow = is_acceptable();
  while (grow ? step_size < kMaxSearchStep : step_size > kMinSearchStep) {
    step_size *= grow ? 2 : 0.5;
    if (step_size > max_step || is_acceptable() != grow) break;
  }
  step_size = std::min(step_size, max_step);
}

void Chain::detect_groups(std::span<const Window> windows) {
  AuxiliaryObjective objective(*this);
  groups = find_groups(windows, objective, rng_);
}

void Chain::select_moves(const Window& draws) {
  AuxiliaryObjective objective(*this);
  exchange_move = find_exchange_move(draws, density->local_scale_groups, objective);
  if (density->transform)
    independence_move =
        find_independence_move(draws, density->list_unwhitened_coordinates(), objective, rng_);
}

Trajectory Chain::run_trajectory(double step) {
  if (position.point.size() == 0) return {};
  if (!is_static) return nuts_.transition(integrator, rng_, position, step, max_depth, kinetic_energy);
  const double step_count =
      std::clamp(kStaticDuration / step_size + uniform(rng_), 1.0, std::exp2(max_depth) - 1);
  return hmc_.transition(integrator, rng_, position, step, static_cast<int>(step_count), kinetic_energy);
}

Trajectory Chain::advance(int planned) {
  if (options_.cancel != nullptr && *options_.cancel) throw Cancelled();
  const double step = step_size * (1 + jitter * (2 * uniform(rng_) - 1));
  for (const Group& group : groups) {
    for (int i = 0; i < kRescalingsPerTransition; ++i)
      rescale_group(group, integrator, rng_, position, proposal_);
  }
  for (int i = 0; i < kExchangesPerTransition && !exchange_move.candidates.empty(); ++i)
    exchange_move.apply(integrator, rng_, position, proposal_);
  // A longer trajectory amortizes a second move.
  for (int i = is_static ? 1 : 0; i < 2 && !independence_move.coordinates.empty(); ++i)
    independence_move.apply(integrator, rng_, position, proposal_);
  const Trajectory trajectory = run_trajectory(step);
  if (kinetic_energy) kinetic_energy = trajectory.kinetic_energy;
  int& count = warming_up_ ? report.warmup : report.draws;
  if (callbacks_.on_draw) {
    const auto [point, log_jacobian] =
        trajectory.moved ? density->map_evaluated_point(position.point) : density->map_point(position.point);
    callbacks_.on_draw({.chain = index_,
                        .warmup = warming_up_,
                        .iteration = count,
                        .planned = planned,
                        .transition = {.log_density = position.log_density - log_jacobian,
                                       .acceptance = trajectory.acceptance,
                                       .step_size = step,
                                       .depth = trajectory.depth,
                                       .gradients = integrator.take_gradient_count(),
                                       .divergent = trajectory.divergent,
                                       .energy = trajectory.kinetic_energy - position.log_density},
                        .point = point});
  }
  ++count;
  return trajectory;
}

void Chain::end_warmup() {
  warming_up_ = false;
  report.rejections = std::move(integrator.rejected.rejections);
  integrator.rejected = {};
  max_depth = options_.max_depth;
  if (!callbacks_.on_tuned) return;
  const Metric& metric = integrator.metric;
  Tuning tuning{step_size, metric.diagonal(), metric.rank()};
  if (options_.metric == MetricForm::Dense) tuning.inverse_metric_dense = get_dense_entries(metric);
  callbacks_.on_tuned(index_, tuning);
}

ChainSnapshot Chain::take_snapshot() const {
  const auto copy = [](std::span<const double> values) { return std::vector(values.begin(), values.end()); };
  return {.report = report,
          .point = copy(position.point),
          .gradient = copy(position.gradient),
          .log_density = position.log_density,
          .step_size = step_size,
          .jitter = jitter,
          .scale = copy(integrator.metric.scale()),
          .directions = integrator.metric.directions(),
          .refinement = integrator.refinement,
          .kinetic_energy = kinetic_energy,
          .groups = groups,
          .unreported_gradients = integrator.unreported_gradients,
          .rng = rng_,
          .is_harmonic = integrator.is_harmonic,
          .is_static = is_static,
          .independence_move = independence_move,
          .exchange_move = exchange_move,
          .original_point =
              density->transform ? copy(density->map_point(position.point).point) : std::vector<double>(),
          .reference_points = density->reference_points};
}

void Chain::restore(const ChainSnapshot& snapshot, const Transform* transform) {
  warming_up_ = false;
  report = snapshot.report;
  report.rejections = {};
  std::ranges::copy(snapshot.point, position.point.begin());
  std::ranges::copy(snapshot.gradient, position.gradient.begin());
  position.log_density = snapshot.log_density;
  step_size = snapshot.step_size;
  jitter = snapshot.jitter;
  integrator.metric = Metric(snapshot.scale, snapshot.directions);
  integrator.refinement = snapshot.refinement;
  integrator.is_harmonic = snapshot.is_harmonic;
  is_static = snapshot.is_static;
  independence_move = snapshot.independence_move;
  exchange_move = snapshot.exchange_move;
  kinetic_energy = snapshot.kinetic_energy;
  groups = snapshot.groups;
  rng_ = snapshot.rng;
  if (!snapshot.original_point.empty()) restore_transform(snapshot, transform);
  integrator.unreported_gradients = snapshot.unreported_gradients;
}

void Chain::restore_transform(const ChainSnapshot& snapshot, const Transform* transform) {
  density->reference_points = snapshot.reference_points;
  density->transform = transform != nullptr ? transform->clone() : nullptr;
  // Inversion rounds, so the saved coordinates are kept unless another build has fitted another transform.
  if (!std::ranges::equal(density->map_point(position.point).point, snapshot.original_point)) {
    std::ranges::copy(snapshot.original_point, position.point.begin());
    if (density->transform) density->transform->invert(position.point);
  }
  integrator.evaluate(position);
}

void Chain::run_timed(const std::function<void(Chain&)>& work) {
  const auto start = std::chrono::steady_clock::now();
  work(*this);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  (warming_up_ ? report.warmup_seconds : report.sampling_seconds) += elapsed.count();
}

void for_each_chain(std::span<Chain> chains, int threads, const std::function<void(Chain&)>& work) {
  parallel_for(chains.size(), threads, [&](std::size_t i) { chains[i].run_timed(work); });
}

}  // namespace ppc::mcmc
