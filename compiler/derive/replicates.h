#pragma once
#include "compiler/derive/context.h"

namespace ppc::derive {

/// Adds the generated quantity `y_rep` for each observed variable `y`. It starts as a copy of `y`, unless
/// that is in `unknown`, and a copy of the model block with `y_rep` in place of `y` then draws the observed
/// elements. Throws `Error` if that would not be a draw from the model.
void add_replicates(const Context& context, const tree::VariableSet& unknown);

}  // namespace ppc::derive
