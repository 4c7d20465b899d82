// Data variables whose missing elements are parameters. Each gets a parameter of the same name and type, to
// which the later blocks refer.
#include <fmt/core.h>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"

namespace ppc::frontend {
namespace {

using namespace ast;

void require_imputable(const Variable& variable, const SizedType& type) {
  const auto fail_because = [&](std::string_view reason, std::string_view help) {
    fail(variable.span, fmt::format("`{}` cannot be imputed, since {}", variable.name, reason), help);
  };
  if (type.base == Base::Tuple)
    fail_because("it holds tuples", "declare each field as a variable of its own");
  if (type.constraint != Constraint::None && type.constraint != Constraint::Bounds &&
      type.constraint != Constraint::OffsetMultiplier) {
    fail_because("its constraint ties its elements together", "declare the unknown part as a parameter");
  }
  if (type.base == Base::Int && (!type.lower || !type.upper)) {
    fail_because(
        fmt::format("it is an int with no {} bound", type.lower   ? "upper"
                                                     : type.upper ? "lower"
                                                                  : "lower or upper"),
        "give it both bounds, as in `int<lower=0, upper=100>`, so that its values can be summed over");
  }
}

std::string_view describe_fixed_use(const Scope& scope) {
  if (scope.in_fixed_size) return "a size";
  return scope.section == Section::TransformedData ? "transformed data" : "a bound";
}

}  // namespace

void declare_imputed_parameters(Program& program, Scope& scope) {
  for (const Stmt& statement : program.data.statements) {
    const auto* data = std::get_if<Declaration>(&statement.node);
    if (data == nullptr || !data->variable->is_imputed) continue;
    scope.recover([&] { require_imputable(*data->variable, *data->type); });
    auto parameter = std::make_unique<Variable>(*data->variable);
    parameter->origin = Origin::Parameter;
    if (!parameter->type.is_scalar()) parameter->observed = data->variable.get();
    scope.imputed_parameters[data->variable.get()] = parameter.get();
    program.parameters.statements.push_back({Declaration{std::move(parameter), data->type}, statement.span});
  }
}

const Variable* resolve_imputed(const Variable& data, const SourceSpan& span, const Scope& scope) {
  if (scope.in_shape_query) return &data;
  if (scope.section > Section::Parameters && !scope.in_fixed_size) return scope.imputed_parameters.at(&data);
  const bool is_movable = scope.section == Section::TransformedData && !scope.in_fixed_size;
  fail(span,
       fmt::format("{} cannot read `{}`, since its missing elements are imputed", describe_fixed_use(scope),
                   data.name),
       is_movable ? "move this to transformed parameters or the model block" : "");
}

}  // namespace ppc::frontend
