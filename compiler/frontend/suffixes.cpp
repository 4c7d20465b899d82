#include "compiler/frontend/suffixes.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/diagnostics.h"

namespace ppc::frontend {
namespace {

bool ends_with_any(std::string_view name, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

bool is_unnormalized(std::string_view name) { return ends_with_any(name, {"_lupdf", "_lupmf"}); }

[[noreturn]] void fail_misplaced(const SourceSpan& span, std::string_view what,
                                 std::string_view allowed_locations) {
  fail(span, fmt::format("{} can only be used in {}", what, allowed_locations));
}

}  // namespace

bool is_density(std::string_view name) { return ends_with_any(name, {"_lpdf", "_lpmf"}); }

bool has_probability_suffix(std::string_view name) {
  return is_density(name) || is_unnormalized(name) || ends_with_any(name, {"_cdf", "_lcdf", "_lccdf"});
}

bool has_effect_suffix(std::string_view name) { return ends_with_any(name, {"_rng", "_lp", "_jacobian"}); }

std::string normalized_name(std::string name) {
  if (is_unnormalized(name)) name.erase(name.rfind('u'), 1);
  return name;
}

void require_callable(std::string_view name, const SourceSpan& span, const Scope& scope) {
  if (scope.in_library()) return;
  const Section section = scope.section;
  const std::string what = fmt::format("`{}`", name);
  if (name.ends_with("_rng")) {
    if (scope.in_fixed_size)
      fail(span, "this size must not be random", "draw it in the transformed data block");
    if (section != Section::TransformedData && section != Section::GeneratedQuantities &&
        !scope.in_function_ending("_rng")) {
      fail_misplaced(span, what, "transformed data, generated quantities and functions that end in `_rng`");
    }
  } else if (name.ends_with("_lp") || name == "target") {
    if (section != Section::TransformedParameters) require_model(span, what, scope);
  } else if (name.ends_with("_jacobian")) {
    require_jacobian(span, what, scope);
  } else if (is_unnormalized(name)) {
    if (section != Section::Model && (scope.function == nullptr || !is_density(scope.function->name))) {
      fail_misplaced(span, what, "the model block and functions that end in `_lpdf` or `_lpmf`");
    }
  }
}

void require_model(const SourceSpan& span, std::string_view what, const Scope& scope) {
  if (scope.in_library() || scope.section == Section::Model || scope.in_function_ending("_lp")) return;
  fail_misplaced(span, what, "the model block and functions that end in `_lp`");
}

void require_jacobian(const SourceSpan& span, std::string_view what, const Scope& scope) {
  if (scope.in_library() || scope.section == Section::TransformedParameters ||
      scope.in_function_ending("_jacobian"))
    return;
  fail_misplaced(span, what, "transformed parameters and functions that end in `_jacobian`");
}

}  // namespace ppc::frontend
