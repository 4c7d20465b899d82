#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

using Arguments = std::vector<Operand>;

/// Lowers any call in the source: of a user function, a library function or an intrinsic.
[[nodiscard]] Leaves evaluate_call(Frame& frame, const ast::Call& call, const ast::Expr& expr);
[[nodiscard]] Arguments evaluate_arguments(Frame& frame, const ast::Call& call, std::size_t first = 0);

/// Calls a function, and broadcasts it over containers if it allows that. An `unnormalized` density drops
/// constants if its caller does.
Leaves call_function(const Context& caller, const ast::Function& function, Arguments arguments,
                     bool unnormalized = false);
/// Calls the library's overload for `types`, which must exist.
Leaves call_library(const Context& caller, const std::string& name, const std::vector<ast::Type>& types,
                    Arguments arguments);

/// Adds a scalar function's result to `cell`. A vectorised function adds each term as it goes.
void add_call(const Context& caller, ir::Value cell, const ast::Function& function, Arguments arguments,
              bool unnormalized);

/// Runs `body` for each element of the arguments that are containers where `function` takes a scalar, or once
/// if there are none. Ends the run unless they have one length.
void for_each_element(const Context& context, const ast::Function& function, Arguments arguments,
                      const std::function<void(Arguments, const Indices&)>& body);
/// Returns the first argument that is a container where `function` takes a scalar, or null.
[[nodiscard]] const Tensor* find_broadcast_argument(const ast::Function& function,
                                                    const Arguments& arguments);

/// Lowers the body of a function in the current block, with its arguments bound.
[[nodiscard]] Leaves inline_body(const Context& context, const ast::Function& function, Arguments arguments);

}  // namespace ppc::lower
