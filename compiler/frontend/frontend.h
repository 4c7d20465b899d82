// The interface of the front end. Every function is thread-safe.
#pragma once
#include <string_view>
#include <vector>

#include "compiler/frontend/ast.h"
#include "compiler/frontend/options.h"

namespace ppc {

/// Parses and checks a program. Throws `Error` with the first syntax error, or with all independent type
/// errors.
[[nodiscard]] ast::Program read_program(SourceFile source, const FrontendOptions& frontend_options);

/// The library's overload for these argument types, internal functions included, or null.
/// The caller promotes ints where the overload declares reals.
[[nodiscard]] const ast::Function* find_library_function(std::string_view name,
                                                         const std::vector<ast::Type>& arguments);

/// The names that the library defines, internal ones included, in alphabetical order.
[[nodiscard]] std::vector<std::string_view> library_names();

/// The library's overloads of one name, internal ones included, in order of definition.
[[nodiscard]] const std::vector<const ast::Function*>& library_overloads(std::string_view name);

/// Every overload that a model can call. This parses all of their signatures.
[[nodiscard]] std::vector<const ast::Function*> public_library_functions();

/// The checked body of a function that is written in Stan.
[[nodiscard]] const ast::Stmt& checked_body(const ast::Function& function);

}  // namespace ppc
