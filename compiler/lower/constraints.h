// What a declared constraint does to one leaf of a variable. The library holds the mathematics.
#pragma once
#include "compiler/lower/declarations.h"

namespace ppc::lower {

/// Returns the sizes of the unconstrained form of one vector or matrix. Emits a fatal check that the form
/// exists.
[[nodiscard]] Indices get_unconstrained_sizes(const Context& context, const Extent& extent);

/// Selects some elements of any tensor with the shape of `whole`.
struct ElementSelector {
  Tensor whole;
  std::function<Tensor(const Tensor&)> select;
};

/// Applies the library's function for the bounds, or the offset and multiplier, element by element. With a
/// `selector`, `subject` holds only those elements of the variable.
[[nodiscard]] Tensor map_elements(Frame& frame, const Context& context, const ast::SizedType& type,
                                  const std::string& suffix, const Tensor& subject,
                                  const ElementSelector* selector = nullptr);

/// Returns the constrained value of `unconstrained`. Adds the log Jacobian to the target if
/// `Options::jacobian` is set.
[[nodiscard]] Tensor constrain(Frame& frame, const Context& context, const Extent& leaf,
                               const Tensor& unconstrained);
/// The inverse: writes to `unconstrained`.
void unconstrain(Frame& frame, const Context& context, const Extent& leaf, const Tensor& value,
                 const Tensor& unconstrained);
/// Rejects the point unless `value` meets the constraint.
void validate(Frame& frame, const Context& context, const Extent& leaf, const Tensor& value);

/// Writes the bounds of each element of an integer parameter, and fails if one has no value between them.
void store_bounds(Frame& frame, const Context& context, const ast::SizedType& type, const Tensor& lower,
                  const Tensor& upper);

}  // namespace ppc::lower
