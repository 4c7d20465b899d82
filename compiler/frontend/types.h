// The relations between types.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::frontend {

inline const ast::Type kVoid{ast::Base::Void};
inline const ast::Type kInt{ast::Base::Int};
inline const ast::Type kReal{ast::Base::Real};
inline const ast::Type kVector{ast::Base::Vector};
inline const ast::Type kRowVector{ast::Base::RowVector};
inline const ast::Type kMatrix{ast::Base::Matrix};

[[nodiscard]] ast::Type array_of(ast::Type element, int rank = 1);

/// A vector, row vector or matrix, and no array of them.
[[nodiscard]] bool is_algebraic(const ast::Type& type);

/// Made of numbers alone, and not in a tuple.
[[nodiscard]] bool is_numeric(const ast::Type& type);

/// Whether any part of the type has this base, looking inside tuples.
[[nodiscard]] bool contains(const ast::Type& type, ast::Base base);

/// Whether every number in the type is an int.
[[nodiscard]] bool is_discrete(const ast::Type& type);

/// With reals in place of ints.
[[nodiscard]] ast::Type as_real(ast::Type type);

/// Returns the number of int-to-real promotions that turn `from` into `to`, or nothing if none do.
[[nodiscard]] std::optional<int> count_promotions(const ast::Type& from, const ast::Type& to);

/// The least type that both promote to.
[[nodiscard]] std::optional<ast::Type> common_type(const ast::Type& a, const ast::Type& b);

/// Fails for a type that is too deep or has too many fields.
void require_within_limits(const ast::Type& type, const SourceSpan& span);

/// "a vector", "an int".
[[nodiscard]] std::string describe(const ast::Type& type);

/// "(vector, int)".
[[nodiscard]] std::string describe(const std::vector<ast::Type>& types);

}  // namespace ppc::frontend
