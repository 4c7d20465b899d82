#pragma once
#include <vector>

#include "compiler/frontend/ast.h"
#include "runtime/data/required_variable.h"

namespace ppc::model {

/// A variable of the data block, or a leaf field of one that contains tuples.
struct DeclaredInput : data::RequiredVariable {
  const ast::Variable* variable = nullptr;
  const ast::SizedType* type = nullptr;
  std::vector<const ast::Expr*>
      sizes;  ///< One per dimension, with those of enclosing arrays of tuples first.
};

/// Returns the inputs in the order of `Storage::fields`, which starts with them.
[[nodiscard]] std::vector<DeclaredInput> get_declared_inputs(const ast::Program& program);

/// Returns whether any size of `input` depends on `variable`.
[[nodiscard]] bool is_sized_by(const DeclaredInput& input, const ast::Variable* variable);

}  // namespace ppc::model
