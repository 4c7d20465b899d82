#pragma once
#include "runtime/model/bound_program.h"

namespace ppc {

/// Gives the rest of the library the parts of a `Model` and a `Program` that their public interfaces hide.
struct ModelAccess {
  /// Its program is the derived one, if the model has a derivation.
  [[nodiscard]] static const model::BoundProgram& get_bound_program(const Model& model);
  /// Like `Model::with_data`, for `data` that hold codes and all sizes, and with another derivation.
  [[nodiscard]] static Model rebind(const Model& model, Data data, const Derivation& derivation);
  [[nodiscard]] static const ast::Program& get_tree(const Program& program);
};

}  // namespace ppc
