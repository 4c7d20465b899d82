#pragma once
#include <numeric>
#include <span>
#include <vector>

#include "runtime/mcmc/nuts.h"
#include "runtime/mcmc/streams.h"

namespace ppc::mcmc {

enum class InjectedBug { None, BiasedChoiceInSubtree, KeptInvalidSubtree, SkippedReverseCheck };

/// A recursive NUTS that stores every momentum. It is the reference for the iterative tree, and its injected
/// bugs show that the invariance tests can fail.
class ReferenceNuts {
 public:
  ReferenceNuts(Integrator& integrator, Rng& rng, InjectedBug bug)
      : integrator_(integrator), rng_(rng), bug_(bug) {}

  Trajectory transition(Position& position, double step, int max_depth) {
    std::vector<State> ends(2, State(position.point.size()));
    integrator_.sample_momentum(position, rng_, ends[0]);
    ends[1] = ends[0];
    start_energy_ = ends[0].energy();
    trajectory_ = {};
    const std::uint64_t directions = rng_();
    std::vector<Vector> momenta{ends[0].momentum};  // In order of time.
    for (double weight = 1; trajectory_.depth < max_depth;) {
      const bool forward = (directions >> trajectory_.depth & 1U) != 0;
      Tree tree = build(ends[forward ? 1 : 0], forward ? step : -step, trajectory_.depth);
      const bool eligible = tree.valid || bug_ == InjectedBug::KeptInvalidSubtree;
      if (eligible && uniform(rng_) * weight < tree.weight) position = tree.choice;
      if (!tree.valid) break;
      ++trajectory_.depth;
      weight += tree.weight;
      if (!forward) std::ranges::reverse(tree.momenta);
      momenta.insert(forward ? momenta.end() : momenta.begin(), tree.momenta.begin(), tree.momenta.end());
      if (turns(momenta)) break;
    }
    trajectory_.acceptance /= trajectory_.steps;
    return trajectory_;
  }

 private:
  struct Tree {
    Position choice;
    double weight;
    bool valid;
    std::vector<Vector> momenta;
  };

  static bool span_turns(std::span<const Vector> momenta) {
    double along_first = 0;
    double along_last = 0;
    for (const Vector& p : momenta) {
      along_first = std::inner_product(p.begin(), p.end(), momenta.front().begin(), along_first);
      along_last = std::inner_product(p.begin(), p.end(), momenta.back().begin(), along_last);
    }
    return along_first <= 0 || along_last <= 0;
  }

  static bool turns(std::span<const Vector> momenta) {
    const std::size_t overlapping = momenta.size() / 2 + 1;
    return span_turns(momenta) || span_turns(momenta.first(overlapping)) ||
           span_turns(momenta.last(overlapping));
  }

  Tree leaf(State& end, double step) {
    // After an irreversible step, `end` is still the state that the step reached.
    const StepOutcome outcome = integrator_.advance(State(end), end, step);
    const double error = outcome == StepOutcome::Exhausted ? 1e9 : end.energy() - start_energy_;
    ++trajectory_.steps;
    trajectory_.acceptance += std::min(1.0, std::exp(-error));
    trajectory_.divergent = error > 1000;
    const bool reversible = outcome != StepOutcome::Irreversible || bug_ == InjectedBug::SkippedReverseCheck;
    return {end.position, std::exp(-error), reversible && !trajectory_.divergent, {end.momentum}};
  }

  Tree build(State& end, double step, int depth) {
    if (depth == 0) return leaf(end, step);
    Tree tree = build(end, step, depth - 1);
    if (!tree.valid) return tree;
    const Tree later = build(end, step, depth - 1);
    const double total_weight =
        bug_ == InjectedBug::BiasedChoiceInSubtree ? tree.weight : tree.weight + later.weight;
    if (uniform(rng_) * total_weight < later.weight) tree.choice = later.choice;
    tree.weight += later.weight;
    tree.momenta.append_range(later.momenta);
    tree.valid = later.valid && !turns(tree.momenta);
    return tree;
  }

  Integrator& integrator_;
  Rng& rng_;
  InjectedBug bug_;
  double start_energy_ = 0;
  Trajectory trajectory_;
};

}  // namespace ppc::mcmc
