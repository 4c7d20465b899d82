#pragma once
#include <string_view>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::frontend {

/// A word that starts a declaration, such as `simplex`.
struct TypeName {
  std::string_view word;
  ast::Base base;
  ast::Constraint constraint;
  std::size_t min_size_count, max_size_count;
};

/// Null if the word names no type.
[[nodiscard]] const TypeName* find_type_name(std::string_view word);

[[nodiscard]] std::vector<std::string_view> get_type_keywords();

}  // namespace ppc::frontend
