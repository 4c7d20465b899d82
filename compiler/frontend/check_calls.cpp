#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/foreign_distributions.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/suffixes.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

bool is_function(std::string_view name, const Scope& scope) {
  return !scope.overloads(name).empty() || find_intrinsic(name, scope.in_library()) != nullptr;
}

bool starts_with_function(const Call& call, const Scope& scope) {
  const Name* first = call.arguments.empty() ? nullptr : std::get_if<Name>(&call.arguments.front()->node);
  return first != nullptr && scope.find_variable(first->name) == nullptr;
}

/// A user function wins a tie with a library function, and an intrinsic takes precedence over the library.
std::optional<Match> resolve(std::string_view name, const std::vector<Type>& types, const Scope& scope) {
  std::optional<Match> user_match = best_match(scope.user_overloads(name), types);
  const Intrinsic* intrinsic = find_intrinsic(name, scope.in_library());
  std::optional<Match> builtin_match = intrinsic != nullptr ? intrinsic->match(types) : std::nullopt;
  if (!builtin_match) builtin_match = best_match(scope.library_overloads(name), types);
  return user_match && (!builtin_match || user_match->promotions <= builtin_match->promotions)
             ? std::move(user_match)
             : std::move(builtin_match);
}

void reject_unsupported(std::string_view name, const SourceSpan& span) {
  static constexpr std::string_view kComplex[] = {
      "arg",      "conj",    "eigendecompose", "eigenvalues", "eigenvectors", "fft",  "fft2",      "get_imag",
      "get_real", "inv_fft", "inv_fft2",       "norm",        "polar",        "proj", "to_complex"};
  if (std::ranges::contains(kComplex, name) || name.starts_with("complex_schur_decompose")) {
    fail_unsupported(span, fmt::format("complex numbers, which `{}` needs", name));
  }
  if (name == "dae" || name == "dae_tol") fail_unsupported(span, "differential-algebraic equations");
  if (name.starts_with("laplace_marginal") || name.starts_with("laplace_latent") ||
      name == "generate_laplace_options") {
    fail_unsupported(span, "the embedded Laplace approximation");
  }
}

[[noreturn]] void fail_unknown_function(const std::string& name, const SourceSpan& span, const Scope& scope) {
  reject_unsupported(name, span);
  if (message_kind(name)) {
    fail(span, fmt::format("`{}` is a statement, with commas between its parts and no value", name));
  }
  if (scope.find_variable(name) != nullptr) {
    fail(span, fmt::format("`{}` is a variable, not a function", name),
         fmt::format("write `{}[...]` to index it", name));
  }
  std::vector<std::string_view> names = scope.function_names();
  for (const Intrinsic& intrinsic : intrinsics()) {
    if (!intrinsic.library_only) names.push_back(intrinsic.name);
  }
  std::string help = suggest_stan_distribution(name, "y");
  if (help.empty()) help = suggest(name, names);
  for (const char* suffix : {"_lpdf", "_lpmf"}) {
    if (is_function(name + suffix, scope))
      help = fmt::format("write `y ~ {0}(...)` or `{0}{1}(y | ...)`", name, suffix);
  }
  fail(span, fmt::format("there is no function `{}`", name), help);
}

[[noreturn]] void fail_no_overload(const Call& call, const SourceSpan& span, const Scope& scope) {
  const std::vector<Type> types = get_argument_types(call);
  const Intrinsic* intrinsic = find_intrinsic(call.name, scope.in_library());
  fail(span, fmt::format("`{}` cannot take {}", call.name, describe(types)),
       intrinsic != nullptr ? fmt::format("it takes {}", intrinsic->takes)
                            : describe_closest_signatures(scope.overloads(call.name), types));
}

/// Replaces a deprecated function name by the current one. Returns false if there is none.
bool rename_deprecated_function(Call& call, const SourceSpan& span, Scope& scope) {
  for (std::string& name : get_current_names(call.name)) {
    if (!is_function(name, scope)) continue;
    scope.deprecations.record(span, fmt::format("`{}`", call.name), fmt::format("`{}`", name));
    call.name = std::move(name);
    call.has_bar = has_probability_suffix(call.name);
    return true;
  }
  return false;
}

void check_bar(const Call& call, const SourceSpan& span, Scope& scope) {
  if (scope.in_library()) return;
  if (call.has_bar && !has_probability_suffix(call.name)) {
    fail(span, fmt::format("`{}` is not a probability function, so it takes `,` and not `|`", call.name));
  }
  if (call.has_bar || call.arguments.size() < 2 || !has_probability_suffix(call.name)) return;
  if (!call.name.ends_with("_cdf")) {
    fail(span, fmt::format("`{}` needs `|` after its first argument", call.name),
         fmt::format("write `{}({} | ...)`", call.name, call.arguments.front()->span.text()));
  }
  scope.deprecations.record(span, "`f_cdf(y, ...)`", "`f_cdf(y | ...)`");
}

/// The old `if_else(c, a, b)` is `c ? a : b` on reals.
void rewrite_if_else(Expr& expr, Scope& scope) {
  std::vector<ExprPtr> arguments = std::move(std::get<Call>(expr.node).arguments);
  scope.deprecations.record(expr.span, "`if_else(c, a, b)`", "`c ? a : b`");
  ExprPtr value = make_expr(
      Conditional{std::move(arguments[0]), std::move(arguments[1]), std::move(arguments[2])}, expr.span);
  promote(value, as_real(check_value(value, scope)));
  expr = std::move(*value);
}

void mark_written(const Expr& argument, const Function& kernel, const Scope& scope) {
  const auto* name = std::get_if<Name>(&argument.node);
  if (name == nullptr || name->variable->origin != Origin::Local) {
    fail(argument.span,
         fmt::format("`{}` writes this argument, which must be a whole local variable", kernel.name));
  }
  scope.find_variable(name->name)->reassigned = true;
}

/// Like `resolve`, but also finds a user function under its deprecated name.
std::optional<Match> resolve_distribution(const std::string& name, const std::vector<Type>& types,
                                          const SourceSpan& span, Scope& scope) {
  if (std::optional<Match> match = resolve(name, types, scope)) return match;
  std::optional<Match> match = best_match(scope.user_overloads(get_deprecated_name(name)), types);
  if (!match || match->result != kReal) return std::nullopt;
  scope.deprecations.record(span, fmt::format("`{}`", match->function->name), fmt::format("`{}`", name));
  return match;
}

[[noreturn]] void fail_unknown_distribution(const Call& call, const SourceSpan& span, const Scope& scope) {
  const std::string& name = call.name;
  reject_unsupported(name, span);
  std::vector<std::string_view> names;
  for (const std::string_view function : scope.function_names()) {
    if (is_density(function)) names.push_back(function.substr(0, function.rfind('_')));
  }
  std::string help = suggest_stan_distribution(name, call.arguments.front()->span.text());
  if (help.empty()) help = suggest(name, names);
  if (has_probability_suffix(name))
    help = fmt::format("after `~`, write `{}` without a suffix", name.substr(0, name.rfind('_')));
  fail(span, fmt::format("there is no distribution `{}`", name), help);
}

/// Resolves the cdfs, with the bounds as their first argument.
void check_truncation(Tilde& tilde, const std::string& distribution, Scope& scope) {
  Type bound_type = kInt;
  for (ExprPtr* bound : {&tilde.lower, &tilde.upper}) {
    if (!*bound) continue;
    if (!check_value(*bound, scope).is_scalar()) {
      fail((*bound)->span, fmt::format("a truncation bound must be an int or a real, but this is {}",
                                       describe((*bound)->type)));
    }
    bound_type = *common_type(bound_type, (*bound)->type);
  }
  const SourceSpan& span = tilde.density->span;
  std::vector<Type> types = get_argument_types(std::get<Call>(tilde.density->node));
  if (!is_numeric(types.front()))
    fail(span, fmt::format("cannot truncate the distribution of {}", describe(types.front())));
  types.front() = bound_type;
  const auto find = [&](const char* suffix) {
    const std::optional<Match> match = resolve_distribution(distribution + suffix, types, span, scope);
    if (!match)
      fail(span,
           fmt::format("this truncation needs a function `{}{}{}`", distribution, suffix, describe(types)));
    scope.callees[scope.function].insert(match->function);
    types.front() = match->parameters.front();
    return match->function;
  };
  tilde.lcdf = find("_lcdf");
  tilde.lccdf = find("_lccdf");
  if (tilde.lower) promote(tilde.lower, types.front());
  if (tilde.upper) promote(tilde.upper, types.front());
}

}  // namespace

std::vector<Type> get_argument_types(const Call& call) {
  std::vector<Type> types;
  types.reserve(call.arguments.size());
  for (const ExprPtr& argument : call.arguments) types.push_back(argument->type);
  return types;
}

void apply_match(Expr& expr, const Match& match, Scope& scope) {
  auto& call = std::get<Call>(expr.node);
  if (match.ambiguous) {
    const std::vector<Type> types = get_argument_types(call);
    fail(expr.span, fmt::format("several overloads of `{}` fit {} equally well", call.name, describe(types)),
         describe_closest_signatures(scope.user_overloads(call.name), types));
  }
  call.function = match.function;
  expr.type = match.result;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) promote(call.arguments[i], match.parameters[i]);
  if (match.function == nullptr) return;

  const Function& function = *match.function;
  for (const int written : function.written_arguments)
    mark_written(*call.arguments[written], function, scope);
  if (scope.in_library()) return;
  scope.callees[scope.function].insert(&function);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (function.arguments[i]->data_only)
      require_data(*call.arguments[i], *function.arguments[i], function.name, scope);
  }
}

void require_data(const Expr& argument, const Variable& formal, std::string_view function,
                  const Scope& scope) {
  if (scope.in_library() || is_data(argument, scope)) return;
  fail(argument.span,
       fmt::format("the argument `{}` of `{}` must be data, but this may depend on parameters", formal.name,
                   function),
       scope.function != nullptr ? "inside a function, only ints and arguments declared `data` count as data"
                                 : "");
}

void check_call(Expr& expr, Scope& scope) {
  auto& call = std::get<Call>(expr.node);
  const std::string written = call.name;
  call.name = normalized_name(written);
  call.unnormalized = call.name != written;
  if (const HigherOrder* form = find_higher_order(call.name);
      form != nullptr && !call.has_bar &&
      (scope.user_overloads(call.name).empty() || starts_with_function(call, scope))) {
    return check_higher_order(expr, *form, scope);
  }
  if (!is_function(call.name, scope)) {
    if (call.name == "if_else" && call.arguments.size() == 3) return rewrite_if_else(expr, scope);
    if (!rename_deprecated_function(call, expr.span, scope))
      fail_unknown_function(call.name, expr.span, scope);
  }
  if (scope.find_variable(call.name) != nullptr && scope.library_overloads(call.name).empty() &&
      !scope.user_overloads(call.name).empty()) {
    fail(expr.span, fmt::format("the variable `{}` hides the function of that name", call.name));
  }
  check_bar(call, expr.span, scope);
  require_callable(call.unnormalized ? written : call.name, expr.span, scope);

  const bool takes_text = scope.in_library() && call.name.starts_with("require");
  for (ExprPtr& argument : call.arguments) {
    scope.in_shape_query =
        is_shape_function(call.name) && is<Name>(*argument) && scope.user_overloads(call.name).empty();
    takes_text ? check_message_part(argument, scope) : void(check_value(argument, scope));
    scope.in_shape_query = false;
    if (written == "fabs" && call.name != written) promote(argument, as_real(argument->type));
  }
  const std::optional<Match> match = resolve(call.name, get_argument_types(call), scope);
  if (!match) fail_no_overload(call, expr.span, scope);
  apply_match(expr, *match, scope);
}

void check_tilde(Tilde& tilde, Scope& scope) {
  Expr& density = *tilde.density;
  auto& call = std::get<Call>(density.node);
  require_model(density.span, "`~`", scope);
  for (ExprPtr& argument : call.arguments) check_value(argument, scope);
  const std::vector<Type> types = get_argument_types(call);

  const std::string distribution = call.name;
  std::optional<Match> match;
  for (const char* suffix : {"_lpdf", "_lpmf"}) {
    const std::string name = distribution + suffix;
    if (!match && is_function(name, scope)) call.name = name;
    std::optional<Match> next = resolve_distribution(name, types, density.span, scope);
    if (!next || (match && next->promotions >= match->promotions && next->function != match->function))
      continue;
    if (match && !is_discrete(next->parameters.front()))
      continue;  // A deprecated `_log` function matches both names.
    match = std::move(next);
    call.name = name;
  }
  if (!match && call.name == distribution) fail_unknown_distribution(call, density.span, scope);
  if (!match) fail_no_overload(call, density.span, scope);
  call.unnormalized = true;
  apply_match(density, *match, scope);
  if (tilde.truncated) check_truncation(tilde, distribution, scope);
}

}  // namespace ppc::frontend
