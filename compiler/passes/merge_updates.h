#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Within each block, merges the additions to one element, and merges domain checks. An element that a loop
/// only adds to is accumulated in a cell, and updated once after the loop.
void merge_updates(ir::Function& function);

}  // namespace ppc
