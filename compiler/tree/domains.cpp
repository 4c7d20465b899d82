#include "compiler/tree/domains.h"

#include <algorithm>
#include <array>

#include "compiler/frontend/frontend.h"
#include "compiler/tree/walk.h"

namespace ppc::tree {
namespace {

Domain intersect_domains(const Domain& a, const Domain& b) {
  const double lower = std::max(a.lower, b.lower);
  return {lower, std::min(a.upper, b.upper),
          (a.excludes_lower && a.lower == lower) || (b.excludes_lower && b.lower == lower)};
}

}  // namespace

Domain get_argument_domain(const ast::Function& function, std::size_t index) {
  if (!function.in_library || function.linkage != ast::Function::Linkage::Stan) return {};
  if (function.name.starts_with("check_positive") && function.arguments[0]->type.is_scalar())
    return {.lower = 0, .excludes_lower = true};
  if (function.name.starts_with("check_nonnegative")) return {.lower = 0};
  if (function.name == "check_probability") return {.lower = 0, .upper = 1};
  Domain domain;
  for (const ast::Stmt* statement : get_substatements(checked_body(function))) {
    // A GLM passes its arguments on to another density, in its `return`.
    const auto* result = std::get_if<ast::Return>(&statement->node);
    const auto* check = std::get_if<ast::CallStatement>(&statement->node);
    const ast::Call* call = check != nullptr ? &std::get<ast::Call>(check->call->node)
                            : result != nullptr && result->value
                                ? match_suffix(*result->value, {"_lpdf", "_lpmf"})
                                : nullptr;
    if (call == nullptr) break;
    for (std::size_t k = 0; call->function != nullptr && k < call->arguments.size(); ++k) {
      if (get_variable(strip_promotion(*call->arguments[k])) == function.arguments[index].get())
        domain = intersect_domains(domain, get_argument_domain(*call->function, k));
    }
  }
  return domain;
}

bool has_bounded_support(const ast::SizedType& type) {
  using enum ast::Constraint;
  if (type.base == ast::Base::Tuple) return std::ranges::all_of(type.fields, has_bounded_support);
  constexpr std::array kBounded{Simplex,    UnitVector,       CholeskyFactorCorr,
                                CorrMatrix, StochasticColumn, StochasticRow};
  return (type.lower && type.upper) || std::ranges::contains(kBounded, type.constraint);
}

std::string get_distribution_name(const ast::Call& call) { return call.name.substr(0, call.name.rfind('_')); }

Domain get_support(const ast::Call& call) {
  if (call.function == nullptr || !call.function->in_library) return {};
  Domain support = get_argument_domain(*call.function, 0);
  // Some densities are zero outside their support, and only their cumulative functions reject it.
  const auto& cumulative = library_overloads(get_distribution_name(call) + "_lcdf");
  if (!cumulative.empty()) support = intersect_domains(support, get_argument_domain(*cumulative.front(), 0));
  return support;
}

}  // namespace ppc::tree
