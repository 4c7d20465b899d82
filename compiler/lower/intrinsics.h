// Functions that are built into the compiler. docs/library.md lists them.
#pragma once
#include <string_view>
#include <unordered_map>

#include "compiler/lower/expressions.h"

namespace ppc::lower {

/// A call whose arguments are not evaluated yet.
struct IntrinsicCall {
  Frame& frame;
  const Context& context;  ///< The context of the call site.
  const ast::Call& node;
  const ast::Type& result;

  [[nodiscard]] std::size_t arity() const { return node.arguments.size(); }
  [[nodiscard]] const ast::Expr& argument(std::size_t k) const { return *node.arguments[k]; }
  [[nodiscard]] Leaves leaves(std::size_t k) const { return evaluate(frame, argument(k)); }
  [[nodiscard]] Tensor tensor(std::size_t k) const { return evaluate_tensor(frame, argument(k)); }
};

using Intrinsics = std::unordered_map<std::string_view, Leaves (*)(const IntrinsicCall&)>;

[[nodiscard]] Intrinsics library_forms();
[[nodiscard]] Intrinsics higher_order_functions();

/// Throws `Error` if none of the tables has the function.
[[nodiscard]] Leaves evaluate_intrinsic(const IntrinsicCall& call);

}  // namespace ppc::lower
