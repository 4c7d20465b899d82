// Functions that are not inlined. The parameters of one are, in order:
// - for each leaf of the result, a buffer that it resizes and fills, and a buffer for the sizes;
// - if it can add to the target, a cell for what it adds, and a cell with the target so far;
// - for each leaf of each argument, an Int, or else a buffer followed by its sizes.
#pragma once
#include "compiler/lower/calls.h"

namespace ppc::lower {

/// Calls a function of the module, which is instantiated on first use for each pattern of data arguments.
[[nodiscard]] Leaves call_recursive(const Context& context, const ast::Function& function,
                                    const Arguments& arguments);

/// Makes the function the entry of an empty module, with all its arguments taken as data.
void define_entry(Unit& unit, const ast::Function& function);

}  // namespace ppc::lower
