// Derives from a program another one, which also computes its pointwise log likelihood or replicates its
// data, or whose model block leaves out observations. docs/derived.md gives the rules.
#pragma once
#include <set>
#include <string>
#include <string_view>

#include "compiler/frontend/ast.h"
#include "ppc/derivation.h"

namespace ppc::derive {

/// With `Derivation::hold_out`, the names of the two variables that are added to the data block.
inline constexpr std::string_view kHeldOutName = "held_out__";
inline constexpr std::string_view kHeldOutSizeName = "held_out_size__";

struct DerivedProgram {
  ast::Program program;  ///< It refers to the functions and the source files of the original.
  /// With `Derivation::prior`, the unbounded parameters that no term of the prior constrains.
  std::vector<const ast::Variable*> improper_parameters;
  /// Those whose priors are densities of some of their elements, so that the data decide whether any is left
  /// out.
  std::vector<const ast::Variable*> partly_constrained_parameters;
};

/// `given_names` are the data variables that have values; outcomes may be absent unless the log likelihood is
/// needed. Throws `Error` at a statement for which `derivation` is not possible.
[[nodiscard]] DerivedProgram derive_program(const ast::Program& original, const Derivation& derivation,
                                            const std::set<std::string>& given_names);

}  // namespace ppc::derive
