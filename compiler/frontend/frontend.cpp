#include "compiler/frontend/frontend.h"

#include "compiler/frontend/check.h"
#include "compiler/frontend/library.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/parser.h"
#include "support/stack.h"

namespace ppc {

using frontend::Library;

ast::Program read_program(SourceFile source, const FrontendOptions& frontend_options) {
  return abi::call_on_new_stack(frontend::kStackBytes, [&] {
    frontend::Scope scope(Library::standard());
    ast::Program program = frontend::parse_program(std::move(source), frontend_options, scope.deprecations);
    scope.imputed_names = frontend_options.imputed;
    frontend::check_program(program, frontend_options.host_functions, scope);
    return program;
  });
}

const ast::Function* find_library_function(std::string_view name, const std::vector<ast::Type>& arguments) {
  const auto match = frontend::best_match(library_overloads(name), arguments);
  return match ? match->function : nullptr;
}

std::vector<std::string_view> library_names() { return Library::standard().names(); }

const std::vector<const ast::Function*>& library_overloads(std::string_view name) {
  return Library::standard().overloads(name);
}

std::vector<const ast::Function*> public_library_functions() {
  std::vector<const ast::Function*> functions;
  for (const std::string_view name : library_names()) {
    for (const ast::Function* function : library_overloads(name)) {
      if (!function->internal) functions.push_back(function);
    }
  }
  return functions;
}

const ast::Stmt& checked_body(const ast::Function& function) {
  return function.in_library ? Library::standard().checked_body(function) : *function.body;
}

}  // namespace ppc
