#pragma once
#include <map>
#include <set>

#include "compiler/frontend/ast.h"

namespace ppc::frontend {

/// The functions that each function names in its body.
using Callees = std::map<const ast::Function*, std::set<const ast::Function*>>;

/// Sets `recursive` on those that can reach themselves, in time that is linear in the calls.
void mark_recursive(const std::vector<std::unique_ptr<ast::Function>>& functions, const Callees& callees);

}  // namespace ppc::frontend
