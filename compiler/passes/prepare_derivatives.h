#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Drops declared partials with respect to whatever does not depend on the point, the first parameter.
void prepare_derivatives(ir::Function& density);

}  // namespace ppc
