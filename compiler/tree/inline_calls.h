#pragma once
#include "compiler/frontend/ast.h"

namespace ppc::tree {

/// A copy of a model block in which the statements that add to the target are visible.
struct InlinedModel {
  /// Equivalent to the model block, except for the constants that are dropped. These calls are replaced by
  /// their bodies, unless the function is recursive or returns before its end: an `_lp` function as a
  /// statement, and `target +=` of `reduce_sum` or of a function that calls densities and is not one itself.
  ast::Block model;
  /// The bodies of the `_lp` calls that remain in `model` or are in transformed parameters. They are for
  /// analysis only.
  ast::Block called_bodies;
  /// An `_lp` call that is in neither form, because it is recursive or a limit was reached. May be null.
  const ast::Expr* opaque_call = nullptr;
};

/// The result refers to the variables and functions of `program`.
[[nodiscard]] InlinedModel inline_target_calls(const ast::Program& program);

}  // namespace ppc::tree
