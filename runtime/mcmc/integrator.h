#pragma once
#include <optional>

#include "runtime/mcmc/metric.h"
#include "runtime/mcmc/objective.h"

namespace ppc::mcmc {

/// Within-orbit adaptation of the step (WALNUTS): a step is split into the fewest 2ʲ leapfrog steps that
/// keep the energy within a range of `tolerance`.
struct Refinement {
  int max_halvings = 0;  ///< 0 takes plain leapfrog steps, whatever their energy error.
  double tolerance = 0;
};

enum class StepOutcome {
  Plain,         ///< One leapfrog step.
  Refined,       ///< Several shorter leapfrog steps.
  Irreversible,  ///< The reverse step would use a coarser split, so the step is invalid.
  Exhausted,     ///< Even the finest split exceeds the tolerance.
};

/// A plain step of 2 is unstable under a fitted metric. Refinement would hide that from the tuning, which
/// would then keep raising the step.
inline constexpr double kMaxPlainStepSize = 1.8;

/// Three harmonic steps of this size, even after jitter, make the half orbit at which a trajectory ends. A
/// normal density would accept any step.
inline constexpr double kMaxHarmonicStepSize = 1.2;

/// Hamiltonian dynamics on a density.
class Integrator : public Objective {
 public:
  Integrator(Density& density, const std::atomic<bool>* cancel);

  /// Initializes `state` at `position` with a random momentum. If `last_kinetic_energy` is given, the
  /// momentum's norm is overrelaxed with respect to it.
  void sample_momentum(const Position& position, Rng& rng, State& state,
                       std::optional<double> last_kinetic_energy = {});
  /// A negative `step` runs backwards in time.
  void leapfrog(State& state, double step) { leapfrog(state, state, step); }
  /// Takes one step of a trajectory, refined if necessary. `to` must not alias `from`, and is unspecified
  /// unless the outcome is `Plain` or `Refined`.
  StepOutcome advance(const State& from, State& to, double step);

  /// Returns the largest step size under any metric.
  [[nodiscard]] double get_max_valid_step_size() const {
    return is_harmonic ? kMaxHarmonicStepSize : INFINITY;
  }
  /// Returns the largest step size that a fitted metric should use.
  [[nodiscard]] double get_max_step_size() const {
    return std::min(get_max_valid_step_size(), kMaxPlainStepSize);
  }

  Metric metric;
  Refinement refinement;
  /// If true, a step of ε kicks by tan(ε / 2) and drifts by sin ε, which is exact for a standard normal. The
  /// energy error then comes only from what the metric leaves unwhitened.
  bool is_harmonic = false;

 private:
  void leapfrog(const State& from, State& to, double step);
  /// Integrates over `step` in 2^`halvings` leapfrog steps. Returns whether the energy stayed within the
  /// tolerance.
  bool try_substeps(const State& from, State& to, double step, int halvings);

  std::optional<State> reversed_;  ///< For the test of a refined step's reversibility.
  /// The kick and the drift of the last harmonic step.
  struct {
    double step = 0, kick = 0, drift = 0;
  } harmonic_;
};

}  // namespace ppc::mcmc
