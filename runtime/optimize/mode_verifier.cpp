#include "runtime/optimize/mode_verifier.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "runtime/mcmc/streams.h"
#include "runtime/optimize/inverse_hessian.h"

namespace ppc::optimization {
namespace {

using mcmc::add_scaled;
using mcmc::Position;
using mcmc::Vector;

// Differences in log density.
constexpr double kNegligibleGain = 1e-6;
constexpr double kSignificantGain = 1e-3;
constexpr double kMaxGainUnderTolerances = 0.2;
constexpr double kMaxPerturbationLoss = 1;

constexpr int kMinProbeIterations = 300;
constexpr int kProbeHistory = 20;
constexpr int kMaxEscapeCount = 10;
constexpr int kMaxStepReductions = 100;

bool is_converged(TerminationReason termination_reason) {
  return termination_reason < TerminationReason::MaxIterations;
}

/// Returns a bound on the rounding error of the log density at `position`.
double estimate_noise(const Position& position) {
  return 64 * std::numeric_limits<double>::epsilon() * (1 + std::abs(position.log_density));
}

/// Returns the log density of `origin` minus that of `position`, or infinity if `position` is rejected.
double compute_loss(const Position& origin, const Position& position) {
  return position.is_finite() ? origin.log_density - position.log_density : INFINITY;
}

/// Returns the largest loss at which a point counts as no lower than `position`.
double get_flatness_tolerance(const Position& position) { return 1e-9 + estimate_noise(position); }

/// Returns the loss of log density at a distance from a candidate mode.
using LossFunction = std::function<double(double distance)>;

/// Returns the distance at which `get_loss` exceeds `loss`, if that is at most 32.
std::optional<double> find_loss_distance(const LossFunction& get_loss, double loss, int bisection_count) {
  constexpr double kMaxDistance = 32;
  double low = 0;
  double high = 1;
  while (get_loss(high) <= loss) {
    if (high >= kMaxDistance) return std::nullopt;
    low = std::exchange(high, 2 * high);
  }
  for (int i = 0; i < bisection_count; ++i) {
    const double middle = (low + high) / 2;
    (get_loss(middle) > loss ? high : low) = middle;
  }
  return high;
}

/// Returns whether `get_loss` grows as it does away from an asymptote. Let three losses above `noise` grow by
/// factors of 100. On an exponential or power tail, the first interval between them is about as long as the
/// second, or longer. From a maximum that is attained, the loss grows as a power of the distance, and the
/// first interval is 0.01 (linear), 0.1 (quadratic) or 0.32 (quartic) times the second.
bool has_asymptotic_tail(const LossFunction& get_loss, double noise, int bisection_count) {
  constexpr double kMinIntervalRatio = 0.5;
  const double smallest_loss = std::max(1e-7, 16 * noise);
  const std::optional<double> far = find_loss_distance(get_loss, 1e4 * smallest_loss, bisection_count);
  if (!far) return false;
  const double middle = find_loss_distance(get_loss, 1e2 * smallest_loss, bisection_count).value_or(*far);
  const double near = find_loss_distance(get_loss, smallest_loss, bisection_count).value_or(middle);
  // A shorter interval could be an artifact of the bisection.
  const double resolution = std::ldexp(4 * std::max(1.0, *far), -bisection_count);
  return middle - near > std::max(resolution, kMinIntervalRatio * (*far - middle));
}

/// A density whose gradient is zero along one coordinate, which a search therefore leaves unchanged.
class FixedCoordinateDensity final : public Density {
 public:
  FixedCoordinateDensity(Density& density, std::size_t index) : density_(density), index_(index) {}

  [[nodiscard]] std::size_t dimension() const override { return density_.dimension(); }

  double log_density_gradient(std::span<const double> point, std::span<double> gradient) override {
    const double log_density = density_.log_density_gradient(point, gradient);
    gradient[index_] = 0;
    return log_density;
  }

 private:
  Density& density_;
  std::size_t index_;
};

}  // namespace

ModeVerifier::ModeVerifier(mcmc::Objective& objective, const SearchOptions& options, Rng& rng)
    : objective_(objective),
      options_(options),
      rng_(rng),
      probe_options_{.max_iterations = std::max(options.max_iterations, kMinProbeIterations)} {}

void ModeVerifier::record_iterate(const Position& position) {
  if (!newer_ || position.log_density > newer_->log_density + kSignificantGain)
    older_ = std::exchange(newer_, position);
}

Position ModeVerifier::evaluate_at(const Position& origin, double step, const Vector& direction) {
  Position position(direction.size());
  position.point = add_scaled(origin.point, step, direction);
  objective_.evaluate(position);
  return position;
}

ModeVerifier::Probe ModeVerifier::reoptimize(mcmc::Objective& objective, Position start) const {
  LbfgsEstimate estimate(start.point.size(), kProbeHistory);
  const TerminationReason termination_reason =
      maximize(objective, start, estimate, probe_options_, [](int) {}).termination_reason;
  return {std::move(start), termination_reason};
}

/// Moves by `step` times `direction`, shortened until the loss is small. Only the components that cause most
/// of the loss are shortened, so that a stiff coordinate does not suppress the perturbation of the others.
Position ModeVerifier::perturb(const Position& origin, double step, Vector direction) {
  constexpr double kMinLossFraction = 0.01;
  Position position = evaluate_at(origin, step, direction);
  for (int count = 0; count < kMaxStepReductions && compute_loss(origin, position) > kMaxPerturbationLoss;
       ++count) {
    Vector losses(direction.size());
    for (std::size_t i = 0; position.is_finite() && i < losses.size(); ++i)
      losses[i] = std::abs(direction[i] * position.gradient[i]);
    const double threshold = kMinLossFraction * std::ranges::max(losses);
    for (std::size_t i = 0; i < losses.size(); ++i) {
      if (losses[i] >= threshold) direction[i] /= 4;
    }
    position = evaluate_at(origin, step, direction);
  }
  return position;
}

/// A random perturbation has a component along every direction of ascent, which reoptimizing amplifies. Both
/// signs are tried, since an inflection point ascends on one side only.
std::optional<ModeVerifier::Probe> ModeVerifier::find_higher_point(const Position& candidate) {
  Vector direction = candidate.point;
  for (double& x : direction) x = std::max(1.0, std::abs(x)) * (2 * mcmc::uniform(rng_) - 1);
  for (const double step : {0.1, -0.1}) {
    Position start = perturb(candidate, step, direction);
    if (!start.is_finite()) continue;
    Probe probe = reoptimize(objective_, std::move(start));
    // A search that stalls at a kink can gain a little without disproving the mode.
    const double min_gain = is_converged(probe.termination_reason) ? kNegligibleGain : kSignificantGain;
    if (-compute_loss(candidate, probe.position) > min_gain + estimate_noise(candidate)) return probe;
  }
  return std::nullopt;
}

/// Zeroes the components of `direction` that lead to a declared bound, and those too small to matter.
Vector ModeVerifier::mask_bounded_coordinates(const Position& candidate, Vector direction) const {
  constexpr double kMinRelativeMove = 1e-8;
  for (std::size_t i = 0; i < direction.size(); ++i) {
    if (std::abs(direction[i]) <= kMinRelativeMove * std::abs(candidate.point[i]) ||
        (options_.approaches_bound && options_.approaches_bound(candidate.point, i, direction[i])))
      direction[i] = 0;
  }
  return direction;
}

bool ModeVerifier::has_straight_asymptote(const Position& candidate, const Vector& direction) {
  constexpr int kBisectionCount = 53;  // A power tail ends many orders of magnitude from where it is steep.
  const auto get_loss = [&](double distance) {
    return compute_loss(candidate, evaluate_at(candidate, -distance, direction));
  };
  return has_asymptotic_tail(get_loss, estimate_noise(candidate), kBisectionCount);
}

/// Examines the profile of coordinate `index`, the maximum over all others, in the direction of `step`.
bool ModeVerifier::has_profile_asymptote(const Position& candidate, std::size_t index, double step) {
  constexpr int kBisectionCount = 10;
  FixedCoordinateDensity density(objective_.density(), index);
  mcmc::Objective objective(density, options_.cancel);
  const auto get_loss = [&](double distance) {
    Position position = candidate;
    position.point[index] -= distance * step;
    objective.evaluate(position);
    if (position.is_finite()) position = reoptimize(objective, std::move(position)).position;
    return compute_loss(candidate, position);
  };
  // A large gain belongs to another mode.
  const double outward_loss = get_loss(-1);
  return outward_loss <= get_flatness_tolerance(candidate) && outward_loss >= -kSignificantGain &&
         has_asymptotic_tail(get_loss, estimate_noise(candidate), kBisectionCount);
}

/// Moves along `trial_direction` and reoptimizes. From a maximum the search returns, whereas on an asymptote
/// it only removes the error of `trial_direction`, and the remaining displacement is a recession direction.
std::optional<Vector> ModeVerifier::check_recession_direction(const Position& candidate,
                                                              const Vector& trial_direction) {
  const double max_loss = get_flatness_tolerance(candidate);
  const Vector trial = mask_bounded_coordinates(candidate, trial_direction);
  if (mcmc::dot(trial, trial) == 0) return std::nullopt;
  Position end = evaluate_at(candidate, 1, trial);
  if (end.is_finite() && compute_loss(candidate, end) > max_loss)
    end = reoptimize(objective_, std::move(end)).position;

  const Vector displacement = add_scaled(end.point, -1, candidate.point);
  if (compute_loss(candidate, end) <= max_loss &&
      compute_loss(candidate, evaluate_at(candidate, 0.5, displacement)) <= max_loss) {
    if (!has_straight_asymptote(candidate, displacement)) return std::nullopt;
    // The tail must not be due to a parameter that approaches its bound.
    Vector direction = mask_bounded_coordinates(candidate, displacement);
    return has_straight_asymptote(candidate, direction) ? std::optional(std::move(direction)) : std::nullopt;
  }
  return find_curved_recession_direction(candidate, trial, displacement);
}

/// Transforms such as `ordered` bend an asymptote, so that no straight line follows it. This examines the
/// profiles of the coordinates that `trial` moved and that have the largest `displacement` after
/// reoptimizing.
std::optional<Vector> ModeVerifier::find_curved_recession_direction(const Position& candidate,
                                                                    const Vector& trial,
                                                                    const Vector& displacement) {
  constexpr double kMinRelativeMove = 0.01;
  constexpr int kMaxProfileCount = 3;
  std::vector<std::pair<double, std::size_t>> moves;
  for (std::size_t i = 0; i < trial.size(); ++i) {
    const double scale = std::max(1.0, std::abs(candidate.point[i]));
    const double move = std::min(std::abs(displacement[i]), std::abs(trial[i])) / scale;
    if (move > kMinRelativeMove) moves.emplace_back(move, i);
  }
  std::ranges::sort(moves, std::greater());
  for (const std::size_t index : moves | std::views::values | std::views::take(kMaxProfileCount)) {
    if (!has_profile_asymptote(candidate, index, trial[index])) continue;
    Vector direction(trial.size());
    direction[index] = trial[index];
    return direction;
  }
  return std::nullopt;
}

/// Tries the last part of the search's path, and then the ray from the origin, which also serves a search
/// that started on the asymptote.
std::optional<Vector> ModeVerifier::find_recession_direction(const Position& candidate) {
  if (older_) {
    if (auto direction = check_recession_direction(candidate, add_scaled(candidate.point, -1, older_->point)))
      return direction;
  }
  return check_recession_direction(candidate, candidate.point);
}

Mode ModeVerifier::verify(Position& position, MaximizationResult ascent,
                          const std::function<void(int iteration)>& on_step) {
  const auto move_to = [&](const Probe& probe) {
    if (ascent.iterations >= options_.max_iterations) {
      ascent.termination_reason = TerminationReason::MaxIterations;
      return;
    }
    position = probe.position;
    ascent.termination_reason = probe.termination_reason;
    on_step(++ascent.iterations);
  };
  std::optional<Vector> recession_direction;
  if (is_converged(ascent.termination_reason)) {
    // The checks need a point that has converged to rounding error, which tolerances do not give.
    Probe best =
        options_.tolerances ? reoptimize(objective_, position) : Probe{position, ascent.termination_reason};
    bool has_escaped = false;
    for (int count = 0; count < kMaxEscapeCount && is_converged(best.termination_reason); ++count) {
      std::optional<Probe> higher = find_higher_point(best.position);
      if (!higher) break;
      const bool is_still_ascending = -compute_loss(best.position, higher->position) > kSignificantGain;
      best = std::move(*higher);
      has_escaped = true;
      if (count + 1 == kMaxEscapeCount && is_still_ascending)
        best.termination_reason = TerminationReason::Stalled;
    }
    // The remaining searches are never adopted, so those from poor starts can be cut short.
    probe_options_.max_iterations =
        std::clamp(ascent.iterations, kMinProbeIterations, probe_options_.max_iterations);
    if (is_converged(best.termination_reason)) recession_direction = find_recession_direction(best.position);
    const double allowed_gain =
        options_.tolerances ? std::max(kMaxGainUnderTolerances, 20 * options_.tolerances->objective) : 0;
    if (has_escaped || -compute_loss(position, best.position) > allowed_gain) move_to(best);
  }
  Mode mode{.point = {position.point.begin(), position.point.end()},
            .log_density = position.log_density,
            .iterations = ascent.iterations,
            .termination_reason =
                recession_direction ? TerminationReason::SupremumAtInfinity : ascent.termination_reason};
  mode.converged = is_converged(mode.termination_reason);
  if (recession_direction) mode.diverging_direction.assign_range(*recession_direction);
  return mode;
}

}  // namespace ppc::optimization
