#pragma once
#include "compiler/derive/element_loop.h"

namespace ppc::derive {

/// Returns statements that assign to `destination` a draw for one element of a plain `observation`, whose
/// first term is `call`. A row vector is drawn as a vector. A censored observation is drawn without its
/// censoring. Throws `Error` if there is no `_rng` function, or if a truncation is not recognized.
[[nodiscard]] std::string format_draw(const Observation& observation, const ElementCall& call,
                                      const std::string& destination, ElementLoop& loop, Rewriter& rewriter);

}  // namespace ppc::derive
