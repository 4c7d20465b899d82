#pragma once
#include "compiler/ir/ir.h"

namespace ppc {

/// Loads real constants from a table, so that modules which differ only in values taken from the data have
/// the same code. No result changes. It must run last, since other passes cannot see the table's contents.
void pool_constants(ir::Module& module);

}  // namespace ppc
