#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Replaces each `If` by selects when both branches are cheap and safe to execute speculatively.
void if_convert(ir::Function& function);

}  // namespace ppc
