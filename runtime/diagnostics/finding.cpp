#include <array>

#include "ppc/diagnostics.h"

namespace ppc {

Diagnostic Finding::to_diagnostic() const {
  return {.severity = serious ? Severity::Warning : Severity::Note,
          .code = DiagnosticCode::Convergence,
          .message = problem,
          .hint = help};
}

std::string Finding::text() const { return format_diagnostic(to_diagnostic()); }

Hint parse_finding_help(std::string_view text) {
  // The options that findings name. No flag among them contains another.
  constexpr std::array kOptions{Option::Draws,         Option::Warmup,   Option::TargetAcceptance,
                                Option::MaxDepth,      Option::UntilEss, Option::MaxDraws,
                                Option::MaxIterations, Option::Init,     Option::Resume};
  for (const Option option : kOptions) {
    const std::string flag = format_flag({option}).value();
    const std::size_t index = text.find(flag);
    if (index == std::string_view::npos) continue;
    Hint hint = parse_finding_help(text.substr(0, index));
    hint.parts.emplace_back(OptionReference{option});
    hint.parts.append_range(parse_finding_help(text.substr(index + flag.size())).parts);
    return hint;
  }
  return std::string(text);
}

}  // namespace ppc
