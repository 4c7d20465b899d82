#include <fmt/format.h>

#include <array>
#include <utility>

#include "ppc/error.h"

namespace ppc {
namespace {

std::string_view get_flag(Option option) {
  switch (option) {
    case Option::Draws: return "--draws";
    case Option::Warmup: return "--warmup";
    case Option::TargetAcceptance: return "--adapt-delta";
    case Option::MaxDepth: return "--max-depth";
    case Option::UntilEss: return "--until-ess";
    case Option::MaxDraws: return "--max-draws";
    case Option::MaxIterations: return "--max-iterations";
    case Option::Init: return "--init";
    case Option::Keep: return "--keep";
    case Option::Output: return "--output";
    case Option::ChainId: return "--chain-id";
    case Option::Resume: return "--resume";
    case Option::DisableOptimization: return "-O0";
    case Option::Set: return "--set";
    case Option::Column: return "--column";
    case Option::Matrix: return "--matrix";
    case Option::Codes: return "--codes";
    case Option::Decimal: return "--decimal";
    case Option::Impute: return "--impute";
    case Option::DropIncomplete: return "--drop-incomplete";
  }
  std::unreachable();
}

std::string format_location(const Span& span) {
  std::string location = span.file;
  if (span.line > 0) location += fmt::format(":{}", span.line);
  if (span.column > 0) location += fmt::format(":{}", span.column);
  return location.empty() ? location : location + ": ";
}

}  // namespace

std::optional<std::string> format_flag(const OptionReference& reference) {
  return fmt::format("{}{}{}", get_flag(reference.option), reference.value.empty() ? "" : " ",
                     reference.value);
}

Hint::Hint(std::string text) {
  if (!text.empty()) parts.emplace_back(std::move(text));
}

std::string Hint::format(const OptionFormatter& format_option) const {
  std::string text;
  for (const Part& part : parts) {
    const auto* reference = std::get_if<OptionReference>(&part);
    const std::optional<std::string> formatted =
        reference != nullptr ? format_option(*reference) : std::get<std::string>(part);
    if (!formatted) return {};
    text += *formatted;
  }
  return text;
}

std::string format_diagnostic(const Diagnostic& diagnostic, const DiagnosticStyle& style) {
  constexpr std::array kSeverityLabels{"note: ", "warning: ", "error: "};
  const Span& span = diagnostic.span;
  const bool shows_severity = style.shows_severity && diagnostic.code != DiagnosticCode::Cancelled;
  std::string text = format_location(span) +
                     (shows_severity ? kSeverityLabels[std::to_underlying(diagnostic.severity)] : "") +
                     diagnostic.message;
  if (span.length > 0) {
    text += fmt::format("\n{:5} | {}\n{:5} | {}^{}", span.line, span.excerpt, "",
                        std::string(span.excerpt_offset, ' '), std::string(span.length - 1, '~'));
  }
  if (const std::string hint = diagnostic.hint.format(style.format_option); !hint.empty())
    text += "\nhelp: " + hint;
  return text;
}

std::string format_diagnostics(std::span<const Diagnostic> diagnostics, const DiagnosticStyle& style) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics)
    text += (text.empty() ? "" : "\n") + format_diagnostic(diagnostic, style);
  return text;
}

Error::Error(std::vector<Diagnostic> diagnostics)
    : runtime_error(format_diagnostics(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

}  // namespace ppc
