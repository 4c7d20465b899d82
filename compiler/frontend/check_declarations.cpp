#include <fmt/core.h>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

Type unsized(const SizedType& sized) {
  Type type{sized.base, static_cast<int>(sized.array_sizes.size())};
  for (const SizedType& field : sized.fields) type.fields.push_back(unsized(field));
  return type;
}

void check_bound(ExprPtr& bound, const Type& bounded, std::string_view role, Scope& scope) {
  const Type& type = check_value(bound, scope);
  const Type scalar = is_discrete(bounded) ? kInt : kReal;
  const Type& expected = type.is_scalar() ? scalar : bounded;
  if (type != expected && type != kInt) {
    const std::string choices =
        bounded == scalar ? describe(scalar) : describe(scalar) + " or " + describe(bounded);
    fail(bound->span, fmt::format("the {} must be {}, but this is {}", role, choices, describe(type)));
  }
  promote(bound, expected);
}

void check_sized_type(SizedType& sized, const Variable& variable, Scope& scope) {
  const bool is_local = variable.origin == Origin::Local;
  if (is_local && sized.constraint != Constraint::None) {
    fail(variable.span, fmt::format("`{}` is a local variable, so it cannot be constrained", variable.name),
         "only the top level of a block other than `model` takes constraints");
  }
  scope.in_fixed_size = !is_local;
  for (ExprPtr& size : sized.array_sizes) check_int(size, "a size", scope);
  for (ExprPtr& size : sized.sizes) check_int(size, "a size", scope);
  scope.in_fixed_size = false;

  const Type type = unsized(sized);
  if (sized.lower) check_bound(sized.lower, type, "lower bound", scope);
  if (sized.upper) check_bound(sized.upper, type, "upper bound", scope);
  if (sized.offset) check_bound(sized.offset, type, "offset", scope);
  if (sized.multiplier) check_bound(sized.multiplier, type, "multiplier", scope);
  for (SizedType& field : sized.fields) check_sized_type(field, variable, scope);
}

void require_data_bound(const Expr& bound, const Variable& bounded) {
  const auto* name = std::get_if<Name>(&bound.node);
  if (name != nullptr && name->variable != nullptr && name->variable->origin == Origin::Parameter) {
    fail(bound.span,
         fmt::format(
             "the bounds of the integer parameter `{}` must depend on data alone, but `{}` is a parameter",
             bounded.name, name->name),
         "declare the widest bounds, and exclude other values in the model block, as `discrete_range` does");
  }
  for (const Expr* operand : children(bound)) require_data_bound(*operand, bounded);
}

void check_integer_parameter(const Declaration& declaration, Scope& scope) {
  const Variable& variable = *declaration.variable;
  const SizedType& type = *declaration.type;
  scope.has_integer_parameters = true;
  if (type.base != Base::Int) {
    fail(variable.span, fmt::format("the parameter `{}` is a tuple, so it cannot hold ints", variable.name),
         "declare the ints as a parameter of their own");
  }
  if (!type.lower || !type.upper) {
    fail(variable.span,
         fmt::format("the integer parameter `{}` has no {} bound, so it cannot be summed out", variable.name,
                     type.lower   ? "upper"
                     : type.upper ? "lower"
                                  : "lower or upper"),
         "give it both bounds, as in `int<lower=0, upper=100>`");
  }
  require_data_bound(*type.lower, variable);
  require_data_bound(*type.upper, variable);
}

}  // namespace

void check_declaration(Declaration& declaration, Origin origin, bool shares_type, Scope& scope) {
  Variable& variable = *declaration.variable;
  variable.origin = origin;
  variable.type = unsized(*declaration.type);
  require_within_limits(variable.type, variable.span);
  if (!shares_type) check_sized_type(*declaration.type, variable, scope);
  scope.declare(variable);
  if (contains(variable.type, Base::Int)) {
    if (origin == Origin::Parameter) check_integer_parameter(declaration, scope);
    if (origin == Origin::TransformedParameter && !scope.has_integer_parameters) {
      fail(variable.span, fmt::format("`{}` cannot hold ints, since no parameter is an int", variable.name),
           "declare it inside braces, or in generated quantities");
    }
  }
  if (!declaration.initial) return;
  if (origin == Origin::Data || origin == Origin::Parameter) {
    fail(declaration.initial->span, fmt::format("`{}` cannot be given a value in this block", variable.name),
         origin == Origin::Data ? "move it to transformed data" : "move it to transformed parameters");
  }
  check_value(declaration.initial, scope);
  convert_for_assignment(declaration.initial, variable.type, variable.name);
}

}  // namespace ppc::frontend
