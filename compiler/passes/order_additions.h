#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

enum class Cells { Skip, Include };

/// Turns each Real `AddTo` that is not part of a reduction into a load, an addition and a store, so that
/// later passes keep the order in which the program adds. A reduction is a loop that adds to one element in
/// several iterations and does not read it. Additions to a buffer parameter, such as the log density, stay as
/// they are.
void order_additions(ir::Function& function, Cells cells);

}  // namespace ppc
