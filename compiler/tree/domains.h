#pragma once
#include <limits>
#include <string>

#include "compiler/frontend/ast.h"

namespace ppc::tree {

/// An interval of the real line.
struct Domain {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  bool excludes_lower = false;
};

/// Returns an interval outside which the library function rejects the scalars of argument `index`, according
/// to the checks that its body starts with. It is the whole line for a user function.
[[nodiscard]] Domain get_argument_domain(const ast::Function& function, std::size_t index);

/// Returns whether a flat density on the values of `type` is proper.
[[nodiscard]] bool has_bounded_support(const ast::SizedType& type);

/// Returns the name of a density or a cumulative function without its suffix.
[[nodiscard]] std::string get_distribution_name(const ast::Call& call);

/// Returns an interval that contains the support of the distribution of a density or a cumulative function.
[[nodiscard]] Domain get_support(const ast::Call& call);

}  // namespace ppc::tree
