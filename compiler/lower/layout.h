#pragma once
#include "compiler/lower/declarations.h"

namespace ppc::lower {

/// Places variables one after another in a buffer, as Stan does.
class Layout {
 public:
  /// In both, a matrix or an array of tuples has its first index fastest, and a tuple stays together.
  enum class Order {
    Unconstrained,  ///< The last array index runs fastest, but slower than a vector's or matrix's own.
    Columns,        ///< Constrained values, with the first index fastest.
  };

  Layout(ir::Builder& b, ir::Value buffer, Order order)
      : buffer_(buffer), order_(order), end_(b.integer(0)) {}

  /// Returns views of the leaves of the next variable.
  [[nodiscard]] Leaves next(const Context& context, const Extent& extent);
  [[nodiscard]] ir::Value size() const { return end_; }

 private:
  /// Leaves whose offsets start at 0, and the elements that they cover together.
  struct Placement {
    Leaves leaves;
    ir::Value size = nullptr;
  };

  [[nodiscard]] Placement place(const Context& context, const Extent& extent) const;
  [[nodiscard]] Placement place_leaf(const Context& context, const Extent& extent) const;

  ir::Value buffer_;
  Order order_;
  ir::Value end_;
};

}  // namespace ppc::lower
