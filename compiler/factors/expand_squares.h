#pragma once
#include "compiler/factors/split_terms.h"

namespace ppc::factors {

/// Expands each term that is the square of a residual with many states. The products depend on fewer
/// variables, and those of different rows merge into sufficient statistics. Returns the conditions under
/// which they cancel by few enough digits.
[[nodiscard]] std::vector<Scalar> expand_squares(std::vector<WeightedTerm>& terms, Circuit& circuit,
                                                 Tabulator& tabulator);

}  // namespace ppc::factors
