#include "compiler/frontend/deprecations.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/limits.h"

namespace ppc::frontend {
namespace {

struct Renaming {
  std::string_view deprecated_form, current_form;
};

constexpr Renaming kRenamedFunctions[] = {
    {"binomial_coefficient_log", "lchoose"},
    {"cov_exp_quad", "gp_exp_quad_cov"},
    {"fabs", "abs"},
    {"get_lp", "target"},
    {"multiply_log", "lmultiply"},
};

constexpr Renaming kRenamedSuffixes[] = {
    {"_cdf_log", "_lcdf"}, {"_ccdf_log", "_lccdf"}, {"_log", "_lpdf"}, {"_log", "_lpmf"}};

constexpr std::string_view kNewerKeywords[] = {"array",      "complex", "fatal_error", "jacobian", "lower",
                                               "multiplier", "offset",  "profile",     "tuple",    "upper"};

std::string replace_suffix(std::string_view name, std::string_view from, std::string_view to) {
  return fmt::format("{}{}", name.substr(0, name.size() - from.size()), to);
}

}  // namespace

std::vector<std::string> get_current_names(std::string_view old_name) {
  std::vector<std::string> names;
  for (const auto& [deprecated_form, current_form] : kRenamedFunctions) {
    if (old_name == deprecated_form) names.emplace_back(current_form);
  }
  for (const auto& [deprecated_form, current_form] : kRenamedSuffixes) {
    if (old_name.ends_with(deprecated_form))
      names.push_back(replace_suffix(old_name, deprecated_form, current_form));
  }
  return names;
}

std::string get_deprecated_name(std::string_view current_name) {
  for (const auto& [deprecated_form, current_form] : kRenamedSuffixes) {
    if (current_name.ends_with(current_form))
      return replace_suffix(current_name, current_form, deprecated_form);
  }
  return {};
}

bool is_newer_keyword(std::string_view word) { return std::ranges::contains(kNewerKeywords, word); }

void DeprecationLog::record(const SourceSpan& span, std::string_view deprecated_form,
                            std::string_view current_form) {
  if (changes_.empty()) first_ = span;
  if (changes_.size() == kMaxWarningCount) return;
  std::string change = fmt::format("{} is now {}", deprecated_form, current_form);
  if (!std::ranges::contains(changes_, change)) changes_.push_back(std::move(change));
}

std::optional<Diagnostic> DeprecationLog::note() const {
  if (changes_.empty()) return std::nullopt;
  return make_diagnostic(Severity::Note, DiagnosticCode::Deprecated, first_,
                         "this program uses older Stan, which ppc still runs",
                         fmt::to_string(fmt::join(changes_, "; ")));
}

}  // namespace ppc::frontend
