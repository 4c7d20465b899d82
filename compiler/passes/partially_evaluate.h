#pragma once
#include <functional>

#include "compiler/ir/ir.h"

namespace ppc {

/// Runs a module without parameters once, and returns whether it succeeded.
using RunOnce = std::function<bool(ir::Module)>;

/// Evaluates at compile time whatever the entry computes from data alone: its checks are removed, and its
/// values become constants or tables. Code under a branch on the parameters is unchanged. If the evaluation
/// fails, the entry is unchanged, and fails when execution reaches that instruction. Expects `simplify` to
/// follow.
void partially_evaluate(ir::Module& module, const RunOnce& run);

}  // namespace ppc
