#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/lint/linter.h"
#include "compiler/tree/domains.h"

namespace ppc::lint {
namespace {

using namespace ast;
using namespace tree;

/// One end of the interval in which a density needs a parameter.
struct Limit {
  bool is_upper;
  std::optional<double> value;
  std::string text;
};

/// Returns whether `type` is known to allow values beyond `limit`.
bool exceeds_limit(const SizedType& type, const Limit& limit, const Linter& linter) {
  using enum Constraint;
  if (type.constraint == PositiveOrdered) return limit.is_upper || limit.value > 0;
  if (!std::ranges::contains(std::array{None, Bounds, OffsetMultiplier, Ordered, SumToZero}, type.constraint))
    return false;
  const ExprPtr& bound = limit.is_upper ? type.upper : type.lower;
  if (!bound) return true;
  const std::optional<double> declared = linter.evaluate_constant(*bound);
  return declared && limit.value && (limit.is_upper ? *declared > *limit.value : *declared < *limit.value);
}

std::vector<Limit> get_limits(const Domain& domain) {
  std::vector<Limit> limits;
  if (std::isfinite(domain.lower)) limits.push_back({false, domain.lower, fmt::to_string(domain.lower)});
  if (std::isfinite(domain.upper)) limits.push_back({true, domain.upper, fmt::to_string(domain.upper)});
  return limits;
}

/// Warns at `span` if the parameter is declared beyond `limits`. `consequence` ends the message.
void check_limits(Linter& linter, const Declaration& parameter, std::vector<Limit> limits,
                  const SourceSpan& span, std::string_view consequence) {
  std::erase_if(limits, [&](const Limit& limit) {
    return (limit.value && std::isinf(*limit.value)) || !exceeds_limit(*parameter.type, limit, linter);
  });
  if (limits.empty()) return;
  std::vector<std::string> regions;
  std::vector<std::string> bounds;
  for (const Limit& limit : limits) {
    regions.push_back((limit.is_upper ? "above " : "below ") + limit.text);
    bounds.push_back((limit.is_upper ? "upper=" : "lower=") + limit.text);
  }
  const std::string& name = parameter.variable->name;
  linter.warn(span,
              fmt::format("the declaration of `{}` allows values {}, {}", name, fmt::join(regions, " and "),
                          consequence),
              fmt::format("declare `{}` with `{}`; the sampler cannot follow a boundary that is not declared",
                          name, fmt::join(bounds, ", ")));
}

void check_constant_argument(Linter& linter, const Call& call, std::size_t index, const Domain& domain) {
  const Expr& argument = *call.arguments[index];
  // Data may switch off the statement that they would make fail.
  if (find_expression(argument, [](const Expr& expr) { return get_variable(expr) != nullptr; }) != nullptr)
    return;
  const std::optional<double> value = linter.evaluate_constant(argument);
  if (!value ||
      (*value <= domain.upper && (domain.excludes_lower ? *value > domain.lower : *value >= domain.lower)))
    return;
  std::vector<std::string_view> names;
  for (const auto& formal : std::span(call.function->arguments).subspan(1)) names.push_back(formal->name);
  const std::string distribution = get_distribution_name(call);
  linter.warn(argument.span,
              fmt::format("`{}` of `{}` is {}, but must be {}, so this statement always fails",
                          names[index - 1], distribution, *value,
                          std::isfinite(domain.upper) ? "between 0 and 1"
                          : domain.excludes_lower     ? "positive"
                                                      : "nonnegative"),
              fmt::format("check the order of the arguments, which is `{}({})`", distribution,
                          fmt::join(names, ", ")));
}

}  // namespace

void check_argument_domains(Linter& linter) {
  const auto check_call = [&](const Expr& expr) {
    const Call* call = match_suffix(expr, {"_lpdf", "_lpmf"});
    if (call == nullptr || call->function == nullptr) return false;
    for (std::size_t k = 1; k < call->arguments.size(); ++k) {
      const Domain domain = get_argument_domain(*call->function, k);
      check_constant_argument(linter, *call, k, domain);
      if (const Declaration* parameter = linter.find_viewed_parameter(*call->arguments[k])) {
        check_limits(linter, *parameter, get_limits(domain), call->arguments[k]->span,
                     fmt::format("which `{}` rejects as its `{}`", get_distribution_name(*call),
                                 call->function->arguments[k]->name));
      }
    }
    return false;
  };
  linter.for_each_model_statement([&](const Stmt& statement, const Controls& controls) {
    const auto is_guard = [&](const Stmt* control) {
      return !is_loop(*control) && linter.dataflow.depends_on_parameters(*get_inputs(*control).front().expr);
    };
    if (std::ranges::none_of(controls, is_guard)) find_expression(statement, check_call);
  });
}

void check_prior_supports(Linter& linter) {
  for (const Density& density : linter.densities) {
    const Declaration* parameter = linter.find_viewed_parameter(density.get_variate());
    if (parameter == nullptr || parameter->type->base == Base::Int) continue;
    const Call& call = *density.call;
    const std::string distribution = get_distribution_name(call);
    std::array<const Expr*, 2> ends{};
    if (call.function->in_library && (distribution == "uniform" || distribution.starts_with("pareto")))
      ends = {call.arguments[1].get(), distribution == "uniform" ? call.arguments[2].get() : nullptr};
    if (const auto* tilde = std::get_if<Tilde>(&density.statement->node))
      ends = {tilde->lower ? tilde->lower.get() : ends[0], tilde->upper ? tilde->upper.get() : ends[1]};
    std::vector<Limit> limits = get_limits(get_support(call));
    for (const bool is_upper : {false, true}) {
      const Expr* end = ends[is_upper ? 1 : 0];
      if (end == nullptr) continue;
      std::erase_if(limits, [&](const Limit& limit) { return limit.is_upper == is_upper; });
      limits.push_back({is_upper, linter.evaluate_constant(*end), std::string(end->span.text())});
    }
    check_limits(linter, *parameter, std::move(limits), density.get_variate().span,
                 fmt::format("where its `{}` prior is zero", distribution));
  }
}

}  // namespace ppc::lint
