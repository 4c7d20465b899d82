#pragma once
#include "ppc/mcmc.h"
#include "runtime/mcmc/exchange_move.h"
#include "runtime/mcmc/independence_move.h"
#include "runtime/mcmc/nuts.h"
#include "runtime/mcmc/rescaling.h"
#include "runtime/mcmc/snapshot.h"
#include "runtime/mcmc/static_hmc.h"
#include "runtime/mcmc/transformed_density.h"

namespace ppc::mcmc {

/// One Markov chain, which reports each transition to the callbacks. A warm-up sets its step size and its
/// integrator's metric.
class Chain {
 public:
  /// Takes the initial step size and metric from `options`. Throws `Error` for an invalid metric.
  Chain(int index, Density& density, const SampleOptions& options, const SampleCallbacks& callbacks);
  /// Uses `rng` instead of the random stream of `index`.
  Chain(int index, Density& density, const SampleOptions& options, const SampleCallbacks& callbacks,
        const Rng& rng);

  /// Moves to a random initial point with a finite log density and gradient. Throws `InitializationError`.
  void find_start();
  /// Moves to the coordinates of `transform`, from those of the original density.
  void set_transform(std::unique_ptr<Transform> transform);
  /// Doubles or halves the step size until the acceptance of a single step crosses 0.8.
  void search_step_size();
  /// Sets `groups` to those whose rescaling move is effective on the draws in `windows`.
  void detect_groups(std::span<const Window> windows);
  /// Sets `independence_move` and `exchange_move`, where they are effective on `draws`.
  void select_moves(const Window& draws);
  /// Makes one transition, in a phase of `planned` transitions.
  Trajectory advance(int planned);
  /// Reports the tuning. Later transitions are draws.
  void end_warmup();

  [[nodiscard]] ChainSnapshot take_snapshot() const;
  /// Replaces initialization and warm-up. `snapshot` must have this chain's dimension.
  /// `transform` is that of the snapshot's run, or null.
  void restore(const ChainSnapshot& snapshot, const Transform* transform);

  /// Runs `work`, and adds its duration to the current phase.
  void run_timed(const std::function<void(Chain&)>& work);

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const SampleOptions& get_options() const { return options_; }
  /// Returns the callback `on_start`, followed by the change to the chain's coordinates.
  [[nodiscard]] StartHook get_start_hook() const;

  std::unique_ptr<TransformedDensity> density;
  Integrator integrator;
  Position position;
  double step_size = 1;
  double jitter = 0;  ///< Each transition scales the step size up or down by at most this fraction.
  int max_depth;      ///< May be lowered from the option's value.
  std::optional<double> kinetic_energy;  ///< Of the last draw. While it is set, momenta are overrelaxed.
  std::vector<Group> groups;             ///< Rescaled before each trajectory.
  IndependenceMove independence_move;    ///< Made before each trajectory, unless it has no coordinates.
  ExchangeMove exchange_move;            ///< Likewise, unless it has no candidates.
  bool is_static =
      false;  ///< If true, trajectories last for `kStaticDuration` on average, instead of to a U-turn.
  ChainReport report;

 private:
  void restore_transform(const ChainSnapshot& snapshot, const Transform* transform);
  Trajectory run_trajectory(double step);

  int index_;
  const SampleOptions& options_;
  const SampleCallbacks& callbacks_;
  Rng rng_;
  Nuts nuts_;
  StaticHmc hmc_;
  Position proposal_;
  bool warming_up_ = true;
};

/// Evaluates the density of a chain away from its trajectories. The evaluations are added to the chain's
/// gradient count, but rejected points are not logged, as they say nothing about the program.
class AuxiliaryObjective : public Objective {
 public:
  explicit AuxiliaryObjective(Chain& owner)
      : Objective(owner.integrator.density(), owner.get_options().cancel), owner_(owner) {}
  AuxiliaryObjective(const AuxiliaryObjective&) = delete;
  AuxiliaryObjective& operator=(const AuxiliaryObjective&) = delete;
  ~AuxiliaryObjective() { owner_.integrator.unreported_gradients += take_gradient_count(); }

 private:
  Chain& owner_;
};

/// Runs `work` on every chain, in parallel.
void for_each_chain(std::span<Chain> chains, int threads, const std::function<void(Chain&)>& work);

}  // namespace ppc::mcmc
