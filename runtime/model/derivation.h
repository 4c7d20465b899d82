// Applies a `Derivation` to a program and its data.
#pragma once
#include <optional>

#include "compiler/derive/derive.h"
#include "runtime/model/bound_program.h"

namespace ppc::model {

/// Returns nothing if `derivation` is empty. Removes from `data` an outcome whose values are all missing, if
/// the derivation can do without it.
[[nodiscard]] std::optional<derive::DerivedProgram> derive_for_data(const ast::Program& original,
                                                                    const Derivation& derivation, Data& data);

/// Throws `Error` that names each parameter of `bound`, which binds `derived`, that has an improper element.
void require_proper_prior(const derive::DerivedProgram& derived, const BoundProgram& bound);

}  // namespace ppc::model
