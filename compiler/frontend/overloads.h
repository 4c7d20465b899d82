// Overload resolution.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::frontend {

/// The result of matching a call's arguments to one overload.
struct Match {
  const ast::Function* function = nullptr;  ///< Null for an intrinsic.
  std::vector<ast::Type> parameters;        ///< What each argument is promoted to.
  ast::Type result;
  int promotions = 0;
  bool broadcasts = false;  ///< Some argument is a container of what the function declares.
  bool ambiguous = false;   ///< Another user function matches equally well.
};

using Overloads = std::vector<const ast::Function*>;

/// Returns the overload that needs the fewest promotions. Among equals, one that does not broadcast, then the
/// first.
[[nodiscard]] std::optional<Match> best_match(const Overloads& overloads,
                                              const std::vector<ast::Type>& arguments);

/// "real f(data vector x, int n)". A vectorized function's scalars are written `reals` and `ints`.
[[nodiscard]] std::string format_signature(const ast::Function& function);

/// Returns a hint that lists the overloads nearest to `arguments`.
[[nodiscard]] std::string describe_closest_signatures(Overloads overloads,
                                                      const std::vector<ast::Type>& arguments);

}  // namespace ppc::frontend
