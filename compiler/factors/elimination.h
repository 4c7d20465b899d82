// Variable elimination, carried out on a circuit rather than on numbers.
#pragma once
#include "compiler/factors/conditional.h"
#include "compiler/factors/schedule.h"
#include "compiler/factors/tracer.h"

namespace ppc::factors {

struct Goal {
  /// Finds the distribution of each variable given those that are eliminated after it, instead of the
  /// marginal.
  bool draws_states = false;
  /// Takes fewer operations, with checks that fail with `Status::Cancelled` where the result may be wrong.
  bool speculates = false;
  /// Within a speculative chain, multiplies by zero instead of dropping a state that the data exclude. That
  /// takes more operations, but equal ones for all chains.
  bool keeps_zeros = false;
};

/// Thrown if the weight of every state is zero, whatever the real parameters are.
struct NoPossibleState {
  Variable variable = kNoVariable;  ///< One that has no possible value, if the cause is not a single event.
  const Event* event = nullptr;     ///< An event that excludes some of its values.
};

/// Thrown if `event` is a fatal error in a possible state.
struct FatalState {
  const Event* event = nullptr;
};

struct Elimination {
  Roots roots;
  bool could_keep_zeros = false;          ///< Whether `Goal::keeps_zeros` has any effect.
  std::vector<Conditional> conditionals;  ///< In the order of elimination. Empty for a marginal.
};

/// Sums the exponential of the terms of `events` over all states. A state that fails a check with
/// `Status::Rejected` has weight zero. Throws `TraceFailure` before it makes any table, or the above.
[[nodiscard]] Elimination eliminate_variables(std::span<const Event> events, Goal goal, Domains domains,
                                              Circuit& circuit, Tabulator& tabulator);

}  // namespace ppc::factors
