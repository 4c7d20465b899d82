#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/recursion.h"
#include "compiler/frontend/suffixes.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

std::vector<Type> declared_types(const Function& function) {
  std::vector<Type> types;
  types.reserve(function.arguments.size());
  for (const auto& argument : function.arguments) types.push_back(argument->type);
  return types;
}

void check_suffix_rules(const Function& function) {
  if (has_probability_suffix(function.name) && function.result != kReal) {
    fail(function.span,
         fmt::format("`{}` is a probability function, so it must return a real", function.name));
  }
  if (!is_density(function.name)) return;
  const bool of_ints = function.name.ends_with("_lpmf");
  if (function.arguments.empty() || is_discrete(function.arguments.front()->type) != of_ints) {
    fail(function.span,
         fmt::format("the first argument of `{}` must hold {}", function.name, of_ints ? "ints" : "reals"),
         "a density of reals ends in `_lpdf`, and a mass function of ints in `_lpmf`");
  }
}

void require_new_to_library(const Function& function, const Scope& scope) {
  const std::vector<Type> types = declared_types(function);
  const Intrinsic* intrinsic = find_intrinsic(function.name, false);
  const HigherOrder* higher_order = find_higher_order(function.name);
  const std::optional<Match> match = intrinsic != nullptr
                                         ? intrinsic->match(types)
                                         : best_match(scope.library_overloads(function.name), types);
  // Stan lists the element-wise functions for ints as well as for reals.
  const bool elementwise =
      match && match->function != nullptr && match->function->broadcast == Function::Broadcast::Elementwise;
  if ((match && match->promotions == 0) || (elementwise && types.size() <= 2) ||
      (higher_order != nullptr && higher_order->variadic)) {
    fail(function.span,
         fmt::format("`{}{}` is already part of Stan's library", function.name, describe(types)),
         "remove this definition, or rename it");
  }
}

/// Adds a declaration or a definition to the scope. A definition takes the place of its declaration.
void declare_function(const Function& function, Scope& scope) {
  scope.check_name(function.name, function.span);
  require_within_limits(function.result, function.span);
  for (const auto& argument : function.arguments) require_within_limits(argument->type, argument->span);
  check_suffix_rules(function);
  require_new_to_library(function, scope);
  Overloads& overloads = scope.user_functions[function.name];
  const auto same = std::ranges::find(overloads, declared_types(function),
                                      [](const Function* other) { return declared_types(*other); });
  if (same == overloads.end()) {
    if (overloads.size() == kMaxOverloadCount) {
      fail(function.span, fmt::format("a name is limited to {} overloads", kMaxOverloadCount));
    }
    overloads.push_back(&function);
    return;
  }
  const Function& earlier = **same;
  const bool agrees =
      earlier.result == function.result && std::ranges::equal(earlier.arguments, function.arguments, {},
                                                              &Variable::data_only, &Variable::data_only);
  if (earlier.body || !function.body || !agrees) {
    fail(function.span, fmt::format("`{}` is already declared with these argument types", function.name),
         "the earlier one is " + format_signature(earlier));
  }
  *same = &function;
}

/// For a function that is declared and never defined.
void link_to_host(Function& function, const HostFunctions* host_functions) {
  if (host_functions == nullptr || !host_functions->contains(function.name)) {
    fail(function.span, fmt::format("`{}` is declared but never defined", function.name),
         "ppc does not compile external C++, but a program that embeds ppc can supply the function");
  }
  const bool takes_numbers = std::ranges::all_of(declared_types(function), is_numeric);
  if (function.result != kReal || !takes_numbers || has_effect_suffix(function.name)) {
    fail(function.span, fmt::format("the host cannot supply `{}`", function.name),
         "a host function returns a real, takes no tuples, and neither draws nor adds to the target");
  }
  function.linkage = Function::Linkage::Host;
  function.host_body = &host_functions->at(function.name);
}

}  // namespace

void check_functions(std::vector<std::unique_ptr<Function>>& functions, const HostFunctions* host_functions,
                     Scope& scope) {
  for (const auto& function : functions) scope.recover([&] { declare_function(*function, scope); });
  scope.throw_errors();  // Any call of such a function would be another error.
  std::erase_if(functions, [&](const auto& function) {
    return !std::ranges::contains(scope.user_overloads(function->name), function.get());
  });
  for (const auto& function : functions) {
    if (!function->body) scope.recover([&] { link_to_host(*function, host_functions); });
  }
  for (const auto& function : functions) {
    if (function->body) check_function_body(*function, function->body, scope);
  }
  mark_recursive(functions, scope.callees);
}

void check_function_body(const Function& function, StmtPtr& body, Scope& scope) {
  const Scope::Nested nested(scope);
  scope.function = &function;
  const std::size_t earlier_error_count = scope.get_error_count();
  scope.recover([&] {
    for (const auto& argument : function.arguments) scope.declare(*argument);
    check_statement(*body, scope);
    if (scope.get_error_count() == earlier_error_count) check_returns(function, body);
  });
  scope.function = nullptr;
}

}  // namespace ppc::frontend
