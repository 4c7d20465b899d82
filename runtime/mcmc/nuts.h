#pragma once
#include <memory>
#include <vector>

#include "ppc/random.h"
#include "runtime/mcmc/integrator.h"

namespace ppc::mcmc {

/// The rise in energy that counts as a divergence.
inline constexpr double kDivergenceThreshold = 1000;

/// The statistics of a trajectory. Means are over all its steps, including discarded ones; Δ is a step's
/// energy error.
struct Trajectory {
  int depth = 0;
  int steps = 0;
  bool divergent = false;
  bool moved = false;
  bool was_refined = false;   ///< Whether any step needed refinement.
  double kinetic_energy = 0;  ///< Of the selected state.
  double acceptance = 0;      ///< The mean of min(1, exp(−Δ)).
  /// The mean of 2 / (1 + exp(|Δ|)). At equilibrium it has the same expectation as `acceptance`, and less
  /// variance.
  double symmetric_acceptance = 0;
};

/// The No-U-Turn sampler with multinomial selection. The tree is built leaf by leaf on a stack of finished
/// subtrees. Each step writes to a slot that keeps the state for as long as a U-turn test needs it, so no
/// state is copied. Slots are allocated when a trajectory first reaches their depth.
class Nuts {
 public:
  explicit Nuts(std::size_t dimension);

  /// Moves `position`, doubling the trajectory at most `max_depth` times. `last_kinetic_energy` is as for
  /// `Integrator::sample_momentum`.
  Trajectory transition(Integrator& integrator, Rng& rng, Position& position, double step, int max_depth,
                        std::optional<double> last_kinetic_energy = {});

  /// The summary of consecutive states that U-turn tests need: the first and last momenta, and the sum of
  /// all. For a single state, all three are the same vector.
  struct Span {
    const Vector* first = nullptr;
    const Vector* last = nullptr;
    const Vector* sum = nullptr;
  };

 private:
  /// A state that was drawn from part of the trajectory.
  struct Selection {
    Position* position = nullptr;  ///< In a slot, until that is reused. Then the position moves to `storage`.
    Position* storage = nullptr;
    double kinetic_energy = 0;
  };

  struct Level {
    explicit Level(std::size_t dimension);

    Span span;                     ///< The finished subtree at this index of the stack.
    Vector sum;                    ///< The storage for `span.sum`.
    std::unique_ptr<State> first;  ///< The slot for the first state of `span`.
    /// The slot for the last state of a subtree whose height is this level's index plus one.
    std::unique_ptr<State> last;
  };

  /// Takes 2^depth steps from `start`, and sets the first level's span and `candidate_`. Returns the slot of
  /// the last state, or null if the steps must be discarded.
  std::unique_ptr<State>* build_subtree(Integrator& integrator, Rng& rng, const State& start, double step);
  /// Adds a new state's `energy` to the trajectory's statistics, and returns its multinomial weight.
  double compute_leaf_weight(double energy);

  /// The end of the trajectory that was extended last, and the other end. At first only `far_end_` is used.
  std::unique_ptr<State> near_end_;
  std::unique_ptr<State> far_end_;
  Vector momentum_sum_;  ///< Of the whole trajectory.
  std::vector<Level> levels_;
  Position candidate_storage_;
  Selection candidate_;  ///< From the new subtree.
  Selection draw_;       ///< From the trajectory before it.
  double subtree_weight_ = 0;
  double start_energy_ = 0;
  Trajectory trajectory_;
};

}  // namespace ppc::mcmc
