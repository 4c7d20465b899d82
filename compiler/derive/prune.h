#pragma once
#include <functional>

#include "compiler/frontend/ast.h"

namespace ppc::derive {

/// Whether an assignment or a declaration must stay because it calls an `_lp` function.
enum class TargetCalls { Keep, RemoveIfUnused };

/// Removes the declarations and assignments of local variables that no other statement needs, and the
/// branches and loops that this empties. Unlike the optimiser, it also removes their checks.
void remove_unused_statements(ast::Block& block, TargetCalls target_calls);

/// Replaces by empty blocks the statements at any depth for which `predicate` is true. It may modify them.
void remove_statements_if(ast::Block& block, const std::function<bool(ast::Stmt&)>& predicate);

}  // namespace ppc::derive
