#pragma once
#include "compiler/factors/tabulator.h"

namespace ppc::factors {

/// The variables of a factor, and a statement that adds it.
struct Coupling {
  Scope scope;
  std::int64_t site = abi::kNoSite;
};

/// Returns all variables, in an order in which summing them out needs small tables. It is the better of a
/// greedy order that adds the fewest edges and of a breadth-first sweep, which suits grids. Throws
/// `TraceFailure` if both pass the limit.
[[nodiscard]] std::vector<Variable> choose_elimination_order(std::span<const Coupling> couplings,
                                                             Domains domains);

}  // namespace ppc::factors
