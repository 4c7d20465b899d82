// Slices and rearrangements of tensors. None copies elements, and a slice of a variable can be assigned to.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// The indices that are selected along one axis.
struct Selection {
  ir::Value start = nullptr;
  ir::Value count = nullptr;  ///< Null to fix the index at `start`, which removes the axis.
  bool backwards = false;
  /// Used if `start` is null: emits the index for a position, with a bounds check if `check` is true.
  std::function<ir::Value(ir::Value position, bool check)> lookup;
  std::vector<View> sources;  ///< The memory that `lookup` reads.
};

// These take the user's 1-based indices, and emit fatal bounds checks.
[[nodiscard]] Selection single(const Context& context, const Tensor& base, std::size_t axis,
                               const Tensor& index);
[[nodiscard]] Selection range(const Context& context, const Tensor& base, std::size_t axis, ir::Value first,
                              ir::Value last);
[[nodiscard]] Selection multiple(const Context& context, const Tensor& base, std::size_t axis,
                                 const Tensor& indices);

/// Axes beyond the selections are kept whole. A scalar result is not read yet: see `settle`.
[[nodiscard]] Tensor select(ir::Builder& b, const Tensor& base, std::vector<Selection> selections);
/// Fixes the leading axes, without a check.
[[nodiscard]] Tensor part(ir::Builder& b, const Tensor& base, const Indices& leading);
/// Loads one element, and keeps its label.
[[nodiscard]] Tensor load_element(ir::Builder& b, const Tensor& base, const Indices& indices);
/// Transposes a matrix. A vector is returned unchanged.
[[nodiscard]] Tensor transpose(ir::Builder& b, const Tensor& base);
/// Repeats `base` along new leading axes.
[[nodiscard]] Tensor repeat(ir::Builder& b, const Tensor& base, const Indices& counts);

}  // namespace ppc::lower
