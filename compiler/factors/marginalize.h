// Sums the integer parameters out of a joint density, whose entry takes (point, lp, states).
#pragma once
#include <functional>
#include <string>

#include "compiler/factors/elimination.h"
#include "compiler/lower/sites.h"

namespace ppc::factors {

struct MarginalOptions {
  Goal goal;
  Domains domains;
  lower::Sites* sites = nullptr;
  std::function<std::string(Variable)> format_variable;  ///< Returns a name such as `z[3]`.
  double call_count = 1;                                 ///< How often the code is expected to run.
  const std::atomic<bool>* cancel = nullptr;
};

/// Replaces the instructions that depend on the states, and leaves the rest of the density as it is.
///
/// For a marginal, the entry then takes (point, lp). With `Goal::draws_states` it takes (point, lp, states),
/// leaves `lp` unspecified, and draws the states, which must hold their lower bounds. Throws `Error` if the
/// states cannot be summed, if none is possible, or if a possible one is a fatal error.
void marginalize(ir::Module& density, const MarginalOptions& options);

}  // namespace ppc::factors
