// The conditions that solvers put on their arguments.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// `role` names the argument in messages if it has no name in the source.
struct SolverArgument {
  Tensor tensor;
  std::string role;
  bool varies = false;  ///< The result needs a derivative with respect to it.
};

enum class Domain { Finite, Positive, PositiveFinite, NonNegative };

// These reject the point.
void require(const Context& context, const SolverArgument& argument, Domain domain);
void require_times(const Context& context, const SolverArgument& initial, const SolverArgument& outputs);
void require_limits(const Context& context, const SolverArgument& lower, const SolverArgument& upper);

// These emit fatal checks.
void require_elements(const Context& context, const SolverArgument& argument);
void require_one_or_two(const Context& context, const SolverArgument& argument);

}  // namespace ppc::lower
