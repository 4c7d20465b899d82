// Analyses of the syntax tree that lowering needs before it emits anything.
#pragma once
#include "compiler/lower/context.h"

namespace ppc::lower {

/// Whether `expr` reads only data. Ints in user code always count as data, as they do in Stan; those in the
/// library do not, since a term may test whether a parameter is in the support.
[[nodiscard]] bool is_data(const Frame& frame, const ast::Expr& expr);

/// Whether every path through the statement ends in `return`, `break` or `continue`.
[[nodiscard]] bool always_jumps(const ast::Stmt& statement);
/// Whether a `break` or `return` in a loop's body can end that loop.
[[nodiscard]] bool can_end_loop(const ast::Stmt& body);
/// Whether the statement assigns to a variable that the expression reads.
[[nodiscard]] bool modifies(const ast::Stmt& statement, const ast::Expr& expr);

/// Returns the variables that `expr` names, including those whose shape alone it reads.
[[nodiscard]] std::vector<const ast::Variable*> collect_variables(const ast::Expr& expr);

/// Estimates whether `function` reads some element of `argument` more than once.
[[nodiscard]] bool rereads_argument(const ast::Function& function, std::size_t argument);

/// Lets `std::visit` take one lambda per case.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace ppc::lower
