#include "compiler/derive/draw.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/types.h"
#include "compiler/tree/domains.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::fail;

/// Rejection sampling, and where that fails, inversion of the cumulative function by bisection. Both are
/// exact. The interval is (low__, high__], and its nearer tail is inverted, which keeps the precision.
constexpr const char* kTruncatedDraw = R"(
  {type} draw__;
  int is_inside__ = 0;
  for (attempt__ in 1:16) {{
    draw__ = {draw};
    is_inside__ = {is_inside};
    if (is_inside__) break;
  }}
  if (!is_inside__) {{
    real low__ = {low};
    real high__ = {high};
    int is_upper__ = {is_upper};
    real fraction__ = std_uniform_draw();
    real level__ = is_upper__ ? log_mix(fraction__, {low_lccdf}, {high_lccdf})
                              : log_mix(fraction__, {low_lcdf}, {high_lcdf});
    real step__ = 1;
    for (iteration__ in 1:4200) {{
      real middle__ = is_inf(low__) ? high__ - step__ : is_inf(high__) ? low__ + step__ : {midpoint};
      step__ *= 2;
      if (!is_inf(low__) && !is_inf(high__) && (middle__ <= low__ || middle__ >= high__)) break;
      if (is_upper__ ? {middle_lccdf} <= level__ : {middle_lcdf} >= level__) high__ = middle__;
      else low__ = middle__;
    }}
    draw__ = {result};
  }}
  {destination} = draw__;
)";

/// The interval (lower, upper], as text. An absent bound is empty.
struct Truncation {
  std::string lower;
  std::string upper;
};

std::string format_rng_call(const Observation& observation, const ElementCall& call) {
  const Expr& expr = *observation.terms.front().expr;
  const Function& density = *std::get<Call>(expr.node).function;
  const std::string& name = call.distribution;
  const std::vector<std::string>& arguments = call.arguments;
  if (density.in_library) {
    if (name == "binomial_logit")
      return fmt::format("binomial_rng({}, inv_logit({}))", arguments[1], arguments[2]);
    if (name.contains("multinomial"))
      return fmt::format("{}_rng({}, sum({}))", name, arguments[1], arguments[0]);
    if (name.starts_with("lkj_corr"))
      return fmt::format("{}_rng(rows({}), {})", name, arguments[0], arguments[1]);
    if (name == "dirichlet") return fmt::format("dirichlet_rng(to_vector({}))", arguments[1]);
  }
  return fmt::format("{}_rng({})", name, call.format_parameters());
}

void require_rng(const Observation& observation, const ElementCall& call, const frontend::Scope& scope) {
  const Expr& expr = *observation.terms.front().expr;
  const Function& density = *std::get<Call>(expr.node).function;
  const std::string name = call.distribution + "_rng";
  std::vector<Type> types;
  std::vector<std::string> parameters;
  for (const auto& argument : std::span(density.arguments).subspan(1)) {
    types.push_back(argument->type);
    parameters.push_back(to_string(argument->type) + " " + argument->name);
  }
  if (density.in_library && (call.distribution == "binomial_logit" || !scope.library_overloads(name).empty()))
    return;
  const auto match = frontend::best_match(scope.user_overloads(name), types);
  if (match && frontend::count_promotions(match->result, call.variate_type)) return;
  fail(expr.span, fmt::format("cannot simulate from `{}`, which has no `_rng` function", call.distribution),
       fmt::format("define `{} {}({})` in the functions block", to_string(call.variate_type), name,
                   fmt::join(parameters, ", ")));
}

/// Reads `T[lower, upper]`, or the cumulative functions that are subtracted from the density.
Truncation get_truncation(const Observation& observation, const ElementCall& call, ElementLoop& loop,
                          Rewriter& rewriter) {
  Truncation truncation;
  if (const auto* tilde = std::get_if<Tilde>(&observation.statement->node)) {
    if (tilde->lower)
      truncation.lower = fmt::format("({}{})", rewriter.quote(*tilde->lower),
                                     call.variate_type == frontend::kInt ? " - 1" : "");
    if (tilde->upper) truncation.upper = rewriter.quote(*tilde->upper);
  }
  const auto& density = std::get<Call>(observation.terms.front().expr->node);
  const auto is_cumulative = [](const Expr& expr) { return match_cumulative(expr) != nullptr; };
  for (const Term& term : std::span(observation.terms).subspan(1)) {
    if (find_expression(*term.expr, is_cumulative) == nullptr) continue;
    const auto fail_unrecognized = [&] {
      fail(term.expr->span,
           "cannot simulate this statement, since this term is not a truncation of its density",
           "write the truncation as `y ~ name(...) T[lower, upper]`");
    };
    const auto get_bound = [&](const Expr& expr) {
      const Call* mass = match_cumulative(expr);
      if (mass == nullptr || get_distribution_name(*mass) != get_distribution_name(density) ||
          !std::ranges::equal(std::span(mass->arguments).subspan(1), std::span(density.arguments).subspan(1),
                              [](const ExprPtr& a, const ExprPtr& b) { return are_equal(*a, *b); })) {
        fail_unrecognized();
      }
      return loop.add_call(expr).arguments.front();
    };
    if (!term.is_negated || !truncation.lower.empty() || !truncation.upper.empty()) fail_unrecognized();
    const auto is_lcdf = [](const Expr& expr) { return match_suffix(expr, {"_lcdf"}) != nullptr; };
    if (const Call* difference = match_builtin_call(*term.expr, {"log_diff_exp"})) {
      const Expr& minuend = *difference->arguments[0];
      const Expr& subtrahend = *difference->arguments[1];
      if (is_lcdf(minuend) != is_lcdf(subtrahend)) fail_unrecognized();
      truncation = {get_bound(is_lcdf(minuend) ? subtrahend : minuend),
                    get_bound(is_lcdf(minuend) ? minuend : subtrahend)};
    } else {
      (is_lcdf(*term.expr) ? truncation.upper : truncation.lower) = get_bound(*term.expr);
    }
  }
  return truncation;
}

std::string format_truncated_draw(const ElementCall& call, const std::string& draw,
                                  const Truncation& truncation, const Domain& support,
                                  const std::string& destination) {
  const bool is_int = call.variate_type == frontend::kInt;
  const auto& [lower, upper] = truncation;
  const auto format_cumulative = [&](const char* suffix, const std::string& bound, const char* fallback) {
    return bound.empty() ? fallback
                         : call.format(suffix, is_int ? fmt::format("ir_to_int({})", bound) : bound);
  };
  const auto format_limit = [](double limit, const char* infinity) {
    return std::isinf(limit) ? infinity : fmt::to_string(limit);
  };
  const char* zero_mass = "negative_infinity()";
  return fmt::format(
      kTruncatedDraw, fmt::arg("type", is_int ? "int" : "real"), fmt::arg("draw", draw),
      fmt::arg("is_inside", fmt::format("{} && {}", lower.empty() ? "1" : "draw__ > " + lower,
                                        upper.empty() ? "1" : "draw__ <= " + upper)),
      fmt::arg("low",
               lower.empty() ? format_limit(support.lower - (is_int ? 1 : 0), "negative_infinity()") : lower),
      fmt::arg("high", upper.empty() ? format_limit(support.upper, "positive_infinity()") : upper),
      fmt::arg("is_upper", format_cumulative("_lcdf", lower, zero_mass) + " > log(0.5)"),
      fmt::arg("low_lccdf", format_cumulative("_lccdf", lower, "0.0")),
      fmt::arg("high_lccdf", format_cumulative("_lccdf", upper, zero_mass)),
      fmt::arg("low_lcdf", format_cumulative("_lcdf", lower, zero_mass)),
      fmt::arg("high_lcdf", format_cumulative("_lcdf", upper, "0.0")),
      fmt::arg("midpoint", is_int ? "floor(0.5 * (low__ + high__))" : "0.5 * low__ + 0.5 * high__"),
      fmt::arg("middle_lccdf", format_cumulative("_lccdf", "middle__", "")),
      fmt::arg("middle_lcdf", format_cumulative("_lcdf", "middle__", "")),
      fmt::arg("result", is_int ? "ir_to_int(high__)" : "high__"), fmt::arg("destination", destination));
}

}  // namespace

std::string format_draw(const Observation& observation, const ElementCall& call,
                        const std::string& destination, ElementLoop& loop, Rewriter& rewriter) {
  require_rng(observation, call, rewriter.scope);
  const std::string draw = format_rng_call(observation, call);
  const Truncation truncation = get_truncation(observation, call, loop, rewriter);
  if (truncation.lower.empty() && truncation.upper.empty())
    return fmt::format("{} = {}({});", destination,
                       call.variate_type == frontend::kRowVector ? "to_vector" : "", draw);
  if (!call.variate_type.is_scalar()) {
    fail(observation.statement->span, "cannot simulate a truncated container from one `_rng` call",
         "write a loop over its elements");
  }
  const Domain support = get_support(std::get<Call>(observation.terms.front().expr->node));
  return format_truncated_draw(call, draw, truncation, support, destination);
}

}  // namespace ppc::derive
