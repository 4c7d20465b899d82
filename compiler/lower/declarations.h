#pragma once
#include <span>

#include "compiler/lower/context.h"

namespace ppc::lower {

/// A declared type with its sizes evaluated and checked.
struct Extent {
  const ast::SizedType* type = nullptr;
  Indices array;  ///< The sizes of the arrays around it. For a leaf these include those around its tuples.
  Indices inner_sizes;  ///< The sizes of a vector or matrix.
  std::vector<Extent> fields;

  [[nodiscard]] std::vector<Extent> leaves() const;
  [[nodiscard]] Indices shape() const;
  [[nodiscard]] bool is_matrix() const { return inner_sizes.size() == 2; }
};

[[nodiscard]] Extent evaluate_extent(Frame& frame, const ast::SizedType& type);
/// Rebuilds an extent from the shapes of its leaves, without evaluating the size expressions again.
[[nodiscard]] Extent restore_extent(const ast::SizedType& type, std::span<const Indices> shapes);

/// Binds a variable, with its initial value if it has one. Transformed data goes straight to the storage.
void lower_declaration(Frame& frame, const ast::Declaration& declaration, const SourceSpan& span);

}  // namespace ppc::lower
