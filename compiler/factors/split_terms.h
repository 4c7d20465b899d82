#pragma once
#include "compiler/factors/tracer.h"

namespace ppc::factors {

/// A term of the log density.
struct WeightedTerm {
  Scalar value;
  double coefficient = 1;
  std::int64_t site = abi::kNoSite;  ///< A statement that adds it.
};

/// Returns the terms of `events`, split into summands with the smallest scopes that it can find. So a sum in
/// a local variable or a function couples no more variables than separate statements would.
[[nodiscard]] std::vector<WeightedTerm> split_terms(std::span<const Event> events, Circuit& circuit,
                                                    Tabulator& tabulator);

}  // namespace ppc::factors
