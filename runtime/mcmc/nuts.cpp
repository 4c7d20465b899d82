#include "runtime/mcmc/nuts.h"

#include <bit>
#include <cmath>
#include <limits>

#include "runtime/mcmc/streams.h"
#include "support/x86.h"

namespace ppc::mcmc {
namespace {

/// Keeps weights finite. A larger decrease in energy happens only far from equilibrium.
constexpr double kMaxLogWeight = 600;

/// `merge_spans` for two single states, where the six tests reduce to two.
template <class Lanes>
bool merge_states(const Vector& left_momentum, const Vector& right_momentum, Vector& storage) {
  const Lanes* left = left_momentum.blocks<Lanes>();
  const Lanes* right = right_momentum.blocks<Lanes>();
  Lanes* sum = storage.blocks<Lanes>();
  Lanes left_test = {};
  Lanes right_test = {};
  for (std::size_t b = 0, count = storage.block_count(); b < count; ++b) {
    const Lanes whole = left[b] + right[b];
    left_test += whole * left[b];
    right_test += whole * right[b];
    sum[b] = whole;
  }
  return sum_lanes(left_test) > 0 && sum_lanes(right_test) > 0;
}

template <class Lanes>
bool merge_subtrees(const Nuts::Span& left, const Nuts::Span& right, Vector& storage) {
  const Lanes* left_first = left.first->blocks<Lanes>();
  const Lanes* left_last = left.last->blocks<Lanes>();
  const Lanes* left_sum = left.sum->blocks<Lanes>();
  const Lanes* right_first = right.first->blocks<Lanes>();
  const Lanes* right_last = right.last->blocks<Lanes>();
  const Lanes* right_sum = right.sum->blocks<Lanes>();
  Lanes* sum = storage.blocks<Lanes>();
  Lanes tests[6] = {};
  for (std::size_t b = 0, count = storage.block_count(); b < count; ++b) {
    const Lanes left_extended = left_sum[b] + right_first[b];
    const Lanes right_extended = right_sum[b] + left_last[b];
    const Lanes whole = left_sum[b] + right_sum[b];
    tests[0] += whole * left_first[b];
    tests[1] += whole * right_last[b];
    tests[2] += left_extended * left_first[b];
    tests[3] += left_extended * right_first[b];
    tests[4] += right_extended * left_last[b];
    tests[5] += right_extended * right_last[b];
    sum[b] = whole;
  }
  bool has_no_u_turn = true;
#pragma GCC unroll 6
  for (const Lanes& test : tests) has_no_u_turn &= sum_lanes(test) > 0;
  return has_no_u_turn;
}

/// Appends `right` to `left`, which has as many states, with the new sum in `storage`. Returns whether the
/// result has no U-turn. It also tests each half together with the nearest state of the other, which detects
/// U-turns on periodic orbits.
bool merge_spans(Nuts::Span& left, const Nuts::Span& right, Vector& storage) {
  const bool has_no_u_turn = x86::with_host_lanes([&]<class Lanes> {
    return left.first == left.last ? merge_states<Lanes>(*left.first, *right.first, storage)
                                   : merge_subtrees<Lanes>(left, right, storage);
  });
  left = {left.first, right.last, &storage};
  return has_no_u_turn;
}

Nuts::Span make_span(const State& state) { return {&state.momentum, &state.momentum, &state.momentum}; }

}  // namespace

Nuts::Level::Level(std::size_t dimension)
    : sum(dimension), first(std::make_unique<State>(dimension)), last(std::make_unique<State>(dimension)) {}

Nuts::Nuts(std::size_t dimension)
    : near_end_(std::make_unique<State>(dimension)),
      far_end_(std::make_unique<State>(dimension)),
      momentum_sum_(dimension),
      candidate_storage_(dimension) {}

Trajectory Nuts::transition(Integrator& integrator, Rng& rng, Position& position, double step, int max_depth,
                            std::optional<double> last_kinetic_energy) {
  integrator.sample_momentum(position, rng, *far_end_, last_kinetic_energy);
  start_energy_ = far_end_->energy();
  trajectory_ = {};
  draw_ = {&position, &position, far_end_->kinetic_energy};
  Span whole = make_span(*far_end_);

  const std::uint64_t directions = rng();
  double weight = 1;
  bool was_forward = (directions & 1U) != 0;
  while (trajectory_.depth < max_depth) {
    const bool forward = (directions >> trajectory_.depth & 1U) != 0;
    if (std::exchange(was_forward, forward) != forward) {
      std::swap(near_end_, far_end_);
      std::swap(whole.first, whole.last);
    }
    const State& start = trajectory_.depth == 0 ? *far_end_ : *near_end_;
    std::unique_ptr<State>* const end = build_subtree(integrator, rng, start, forward ? step : -step);
    if (end == nullptr) break;
    ++trajectory_.depth;
    if (uniform(rng) * weight < subtree_weight_) {  // Biased progressive sampling.
      if (candidate_.position == candidate_.storage) std::swap(position, *candidate_.storage);
      draw_.position = candidate_.position == candidate_.storage ? &position : candidate_.position;
      draw_.kinetic_energy = candidate_.kinetic_energy;
      trajectory_.moved = true;
    }
    weight += subtree_weight_;
    if (!merge_spans(whole, levels_.front().span, momentum_sum_)) break;
    std::swap(near_end_, *end);
  }
  if (draw_.position != &position) std::swap(position, *draw_.position);
  trajectory_.kinetic_energy = draw_.kinetic_energy;
  trajectory_.acceptance /= trajectory_.steps;
  trajectory_.symmetric_acceptance /= trajectory_.steps;
  return trajectory_;
}

std::unique_ptr<State>* Nuts::build_subtree(Integrator& integrator, Rng& rng, const State& start,
                                            double step) {
  if (std::ssize(levels_) < std::max(trajectory_.depth, 1)) levels_.emplace_back(momentum_sum_.size());
  subtree_weight_ = 0;
  candidate_ = {.storage = &candidate_storage_};
  std::unique_ptr<State>* slot = nullptr;
  std::size_t stack_size = 0;
  for (unsigned leaf = 0; leaf < 1U << trajectory_.depth; ++leaf) {
    const State& previous = leaf == 0 ? start : **slot;
    const int height = std::countr_one(leaf);  // Of the tallest subtree that this leaf finishes.
    slot = height == 0 ? &levels_[stack_size].first : &levels_[height - 1].last;
    State& state = **slot;
    for (Selection* selection : {&candidate_, &draw_}) {
      if (selection->position != &state.position) continue;
      std::swap(state.position, *selection->storage);
      selection->position = selection->storage;
    }

    const StepOutcome outcome = integrator.advance(previous, state, step);
    trajectory_.was_refined |= outcome != StepOutcome::Plain;
    const double energy =
        outcome == StepOutcome::Exhausted ? std::numeric_limits<double>::infinity() : state.energy();
    const double weight = compute_leaf_weight(energy);
    if (trajectory_.divergent || outcome == StepOutcome::Irreversible) return nullptr;

    // Reservoir sampling selects each leaf in proportion to its weight.
    subtree_weight_ += weight;
    if (leaf == 0 || uniform(rng) * subtree_weight_ < weight) {
      candidate_.position = &state.position;
      candidate_.kinetic_energy = state.kinetic_energy;
    }
    Span span = make_span(state);
    for (int i = 0; i < height; ++i) {
      Level& left = levels_[--stack_size];
      if (!merge_spans(left.span, span, left.sum)) return nullptr;
      span = left.span;
    }
    levels_[stack_size++].span = span;
  }
  return slot;
}

double Nuts::compute_leaf_weight(double energy) {
  const double error = energy - start_energy_;
  const double weight = std::exp(std::min(-error, kMaxLogWeight));
  const double acceptance = std::min(weight, 1.0);
  ++trajectory_.steps;
  trajectory_.acceptance += acceptance;
  trajectory_.symmetric_acceptance += 2 * acceptance / (1 + weight);
  trajectory_.divergent = error > kDivergenceThreshold;
  return weight;
}

}  // namespace ppc::mcmc
