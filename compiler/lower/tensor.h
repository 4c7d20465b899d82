// What a Stan value is while it is being lowered: a scalar, a view of a buffer, or a function of the index.
#pragma once
#include <functional>
#include <string>
#include <vector>

#include "compiler/frontend/ast.h"
#include "compiler/ir/builder.h"

namespace ppc::lower {

/// One Int per axis. Indices start at 0.
using Indices = std::vector<ir::Value>;
using IndexFunction = std::function<ir::Value(const Indices&)>;

/// The source name of a value or its elements.
struct Label {
  std::string name;  ///< Empty if there is no name, or no message will need one.
  /// Maps indices of the value to those of `name`, if they differ. A null index stands for a whole axis.
  std::function<Indices(const Indices&)> subscripts;
};

/// Element (i, j, ...) is at `offset + i * strides[0] + j * strides[1] + ...`.
struct View {
  ir::Value buffer = nullptr;
  ir::Value offset = nullptr;  ///< Null if the elements are not regularly strided.
  Indices strides;
};

enum class Ownership {
  Mutable,  ///< A later assignment may change the elements.
  Stable,   ///< Nothing will change them.
  Fresh,    ///< Nothing else refers to the buffer, so a variable may take it over.
};

/// Ints or reals along any number of axes. The elements come from the first of `value`, `compute`, `locate`
/// and `view` that is set.
struct Tensor {
  ir::Type type = ir::Type::Real;
  Indices shape;
  bool is_matrix = false;  ///< The last two axes are rows and columns, which are stored column by column.

  ir::Value value = nullptr;  ///< A scalar that has been read.
  IndexFunction compute;      ///< Emits the element again at each use. It has no side effects.
  IndexFunction locate;       ///< Emits the element's position in `view.buffer`.
  View view;

  std::vector<View> sources;  ///< The memory that `compute` or `locate` reads.
  bool is_cheap = true;       ///< Reading an element again costs no more than a load.
  bool is_dense = false;      ///< It covers its whole buffer, in the standard layout.
  Ownership ownership = Ownership::Mutable;
  Label label;

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] bool is_strided() const { return view.offset != nullptr; }
  /// All the memory that reading the elements touches.
  [[nodiscard]] std::vector<View> reads() const { return is_strided() ? std::vector{view} : sources; }
};

/// A value of any Stan type. A tuple has a tensor per innermost field, in which the axes of the enclosing
/// arrays come first. Any other type has one tensor, and `void` has none.
using Leaves = std::vector<Tensor>;

/// The types of the leaves of a value.
[[nodiscard]] std::vector<ast::Type> get_leaf_types(const ast::Type& type);
[[nodiscard]] ir::Type element_type(const ast::Type& leaf);

[[nodiscard]] Tensor scalar(ir::Value value);
[[nodiscard]] ir::Value product(ir::Builder& b, const Indices& factors);
/// Returns the buffer size for `shape`. Unlike the plain product, it cannot wrap around.
[[nodiscard]] ir::Value compute_buffer_size(ir::Builder& b, const Indices& shape);

/// Returns a view of all of `buffer`, in the standard layout.
[[nodiscard]] Tensor make_dense_view(ir::Builder& b, ir::Value buffer, Indices shape, bool is_matrix);
/// A fresh buffer. `fill` is a constant, or null to leave the elements unspecified.
[[nodiscard]] Tensor allocate(ir::Builder& b, ir::Type type, Indices shape, bool is_matrix,
                              ir::Value fill = nullptr);

/// A scalar ignores `indices`, and so broadcasts to any shape.
[[nodiscard]] ir::Value element(ir::Builder& b, const Tensor& tensor, const Indices& indices = {});
/// Returns the offset of an element of a tensor that is stored in a buffer.
[[nodiscard]] ir::Value position(ir::Builder& b, const Tensor& tensor, const Indices& indices);
/// Loads a scalar, so that later assignments cannot change it. Returns a container unchanged.
[[nodiscard]] Tensor load_if_scalar(ir::Builder& b, Tensor tensor);

/// Nested loops over the shape of `tensor`, in the order of the standard layout.
void for_each_index(ir::Builder& b, const Tensor& tensor, const std::function<void(const Indices&)>& body);
/// Checks neither shapes nor overlap. Turns ints into reals if the destination holds reals.
void store(ir::Builder& b, const Tensor& destination, const Tensor& source);

/// Copies the current elements into a fresh buffer.
[[nodiscard]] Tensor copy(ir::Builder& b, const Tensor& tensor);
/// Copies only if reading the elements more than once would repeat work.
[[nodiscard]] Tensor materialize_if_expensive(ir::Builder& b, const Tensor& tensor);
/// Copies unless the tensor already covers a whole buffer.
[[nodiscard]] Tensor make_contiguous(ir::Builder& b, const Tensor& tensor);
/// The elements along one axis, in the order of the standard layout.
[[nodiscard]] Tensor flatten(ir::Builder& b, const Tensor& tensor);

/// A function of the index that reads each of `operands` at that same index only. It takes the shape of the
/// containers among them, and is evaluated at once if there are none.
[[nodiscard]] Tensor elementwise(
    ir::Builder& b, ir::Type type, std::vector<Tensor> operands,
    std::function<ir::Value(const std::vector<Tensor>&, const Indices&)> compute);
/// Applies an operation that is as cheap as a load to each element, and keeps the label.
[[nodiscard]] Tensor convert(ir::Builder& b, const Tensor& tensor, ir::Op op);
[[nodiscard]] Tensor to_real(ir::Builder& b, const Tensor& tensor);
/// Turns ints into reals wherever `type` has reals.
[[nodiscard]] Leaves promote(ir::Builder& b, Leaves leaves, const ast::Type& type);

}  // namespace ppc::lower
