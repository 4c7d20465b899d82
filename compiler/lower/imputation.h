// Parameters that complete a data variable with missing elements, which `ast::Variable::observed` names. A
// real one has a coordinate for each missing element. An int one has equal bounds at each observed element.
#pragma once
#include "compiler/lower/declarations.h"

namespace ppc::lower {

/// In `prepare`, fills `Field::missing_positions` of the real `parameter`, whose extent is `whole`. Returns
/// the extent of its coordinates.
[[nodiscard]] Extent find_missing_elements(Frame& frame, const ast::Variable& parameter, const Extent& whole);

/// In `prepare`, sets the `bounds` of the int `parameter` to the value of each observed element.
void fix_observed_states(Frame& frame, const ast::Variable& parameter, const Leaves& bounds);

/// Returns the observed elements, with the constrained `coordinates` in place of the missing ones.
[[nodiscard]] Tensor constrain_imputed(Frame& frame, const Context& context,
                                       const ast::Declaration& parameter, const Tensor& coordinates);
/// The inverse: writes to `coordinates`. Rejects a `value` as `check_observed_elements` does.
void unconstrain_imputed(Frame& frame, const Context& context, const ast::Variable& parameter,
                         const Extent& whole, const Tensor& value, const Tensor& coordinates);

/// Rejects a `value` of `parameter` that differs from the data in an observed element.
void check_observed_elements(Frame& frame, const Context& context, const ast::Variable& parameter,
                             const Tensor& value);

}  // namespace ppc::lower
