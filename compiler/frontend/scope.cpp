#include "compiler/frontend/scope.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/library.h"
#include "compiler/frontend/limits.h"
#include "ppc/error.h"

namespace ppc::frontend {
namespace {

/// Beside the keywords of the grammar.
constexpr std::string_view kReserved[] = {"auto",   "export", "extern",  "false",  "print",
                                          "reject", "repeat", "static",  "struct", "target",
                                          "then",   "true",   "typedef", "until",  "var"};

/// The consequence of an error that is already recorded.
struct DependentError : std::exception {};

Diagnostic make_limit_note(std::string message) {
  return {.severity = Severity::Note, .code = DiagnosticCode::Limit, .message = std::move(message)};
}

}  // namespace

bool Scope::recover(const std::function<void()>& check) {
  if (errors_.size() >= kMaxErrorCount) return false;
  try {
    check();
    return true;
  } catch (const DependentError&) {
    in_fixed_size = false;
  } catch (const Error& error) {
    if (in_library()) throw;
    in_fixed_size = false;
    errors_.append_range(error.get_diagnostics());
  }
  return false;
}

void Scope::throw_errors() const {
  if (errors_.empty()) return;
  std::vector<Diagnostic> diagnostics = errors_;
  if (errors_.size() >= kMaxErrorCount)
    diagnostics.push_back(make_limit_note(fmt::format("checking stopped after {} errors", errors_.size())));
  throw Error(std::move(diagnostics));
}

void Scope::skip_if_reported(std::string_view name) const {
  if (reported_names_.contains(name)) throw DependentError();
}

void Scope::warn(const SourceSpan& span, std::string_view message, std::string_view help) {
  if (in_library() || ++warning_count_ > kMaxWarningCount) return;
  warnings_.push_back(make_diagnostic(Severity::Warning, DiagnosticCode::Program, span, std::string(message),
                                      std::string(help)));
}

std::vector<Diagnostic> Scope::warnings() const {
  std::vector<Diagnostic> all = warnings_;
  if (warning_count_ > kMaxWarningCount) {
    all.push_back(
        make_limit_note(fmt::format("{} more warnings are not shown", warning_count_ - kMaxWarningCount)));
  }
  if (std::optional<Diagnostic> note = deprecations.note()) all.push_back(std::move(*note));
  return all;
}

void Scope::check_name(std::string_view name, const SourceSpan& span) {
  if (in_library()) return;
  if (std::ranges::contains(kReserved, name))
    fail(span, fmt::format("`{}` is a reserved word, so it cannot be a name", name));
  if (name.ends_with("__")) fail(span, "a name cannot end in `__`");
  if (name.ends_with("_lupdf") || name.ends_with("_lupmf")) {
    fail(span, "a name cannot end in `_lupdf` or `_lupmf`",
         "those forms come with any function that ends in `_lpdf` or `_lpmf`");
  }
  if (is_newer_keyword(name)) deprecations.record(span, fmt::format("`{}`", name), "a keyword");
}

void Scope::declare(ast::Variable& variable) {
  check_name(variable.name, variable.span);
  if (!variables_.emplace(variable.name, &variable).second) {
    fail(variable.span, fmt::format("`{}` is already declared", variable.name));
  }
  declared_.push_back(variable.name);
  variable.is_imputed =
      variable.origin == ast::Origin::Data && std::ranges::contains(imputed_names, variable.name);
}

ast::Variable* Scope::find_variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

Scope::Nested::~Nested() {
  for (; scope_.declared_.size() > outer_; scope_.declared_.pop_back())
    scope_.variables_.erase(scope_.declared_.back());
}

const Overloads& Scope::user_overloads(std::string_view name) const {
  static const Overloads none;
  const auto found = user_functions.find(name);
  return found == user_functions.end() ? none : found->second;
}

Overloads Scope::library_overloads(std::string_view name) const {
  if (!in_library() && !library_.is_public(name)) return {};
  Overloads overloads = library_.overloads(name);
  if (!in_library())
    std::erase_if(overloads, [](const ast::Function* overload) { return overload->internal; });
  return overloads;
}

Overloads Scope::overloads(std::string_view name) const {
  Overloads all = user_overloads(name);
  for (const ast::Function* overload : library_overloads(name)) all.push_back(overload);
  return all;
}

std::vector<std::string_view> Scope::function_names() const {
  std::vector<std::string_view> names;
  names.reserve(user_functions.size());
  for (const auto& [name, overloads] : user_functions) names.push_back(name);
  for (const std::string_view name : library_.names()) {
    if (in_library() || library_.is_public(name)) names.push_back(name);
  }
  return names;
}

}  // namespace ppc::frontend
