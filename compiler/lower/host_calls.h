#pragma once
#include "compiler/lower/calls.h"

namespace ppc::lower {

/// Calls a function that the embedding program supplies, which also gives its first derivatives.
[[nodiscard]] Leaves call_host(const Context& context, const ast::Function& function, Arguments arguments);

}  // namespace ppc::lower
