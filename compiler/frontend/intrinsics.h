// The types of the functions that are built into the compiler, as docs/library.md lists them.
#pragma once
#include <span>

#include "compiler/frontend/overloads.h"

namespace ppc::frontend {

struct Intrinsic {
  std::string_view name;
  std::string_view takes;  ///< A description of the arguments, for error messages.
  /// Returns the result type, or nothing if the arguments do not match. Replaces each of `arguments` by its
  /// promoted type.
  std::optional<ast::Type> (*rule)(std::vector<ast::Type>& arguments);
  bool library_only = false;

  [[nodiscard]] std::optional<Match> match(const std::vector<ast::Type>& arguments) const;
};

[[nodiscard]] std::span<const Intrinsic> intrinsics();

/// Returns null if no visible intrinsic has this name.
[[nodiscard]] const Intrinsic* find_intrinsic(std::string_view name, bool in_library);

[[nodiscard]] std::optional<ast::Type> transposed(const ast::Type& type);

}  // namespace ppc::frontend
