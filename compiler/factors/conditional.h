// Draws of the integer parameters from their joint distribution given the real ones.
#pragma once
#include <functional>

#include "compiler/factors/tabulator.h"

namespace ppc::factors {

/// Consecutive states with equal probabilities.
struct StateRange {
  std::int32_t first_state = 0;
  std::int32_t state_count = 1;
  Scalar weight;  ///< Proportional to their total probability.

  bool operator==(const StateRange&) const = default;
};

/// The possible states of `variable`, for each state of the variables that are eliminated after it.
struct Conditional {
  Variable variable = 0;
  DecisionTree<std::vector<StateRange>> ranges;
};

/// Returns the weights that `kDrawStatesKernel` reads.
[[nodiscard]] std::vector<Scalar> collect_weights(std::span<const Conditional> conditionals);

/// Returns the table for `kDrawStatesKernel`. `get_slot` gives the index of each of `collect_weights`.
[[nodiscard]] std::vector<std::int64_t> encode_conditionals(
    std::span<const Conditional> conditionals, Domains domains,
    const std::function<std::int64_t(Scalar)>& get_slot);

/// (states, table, weights): draws the variables in the reverse of their order of elimination, and rejects
/// the point if one has no state of positive weight. Requires each of `states` to hold its lower bound.
extern const abi::Kernel kDrawStatesKernel;

}  // namespace ppc::factors
