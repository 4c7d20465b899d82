#pragma once

#include "compiler/ir/ir.h"

namespace ppc {

/// Coalesces each outermost loop nest that sums over a multidimensional array of data into one loop, so that
/// `collapse_rows` applies. The indices become quotients and remainders, which `partially_evaluate` must then
/// precompute. A nest is unchanged if its indices address anything but data, or if it calls maths functions
/// between its loops. Returns whether any nest was coalesced.
[[nodiscard]] bool coalesce_loops(ir::Function& density);

}  // namespace ppc
