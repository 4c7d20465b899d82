#include "interfaces/python/native/module.h"

namespace ppc::python {

std::optional<std::string> format_keyword(const OptionReference& reference) {
  switch (reference.option) {
    case Option::Draws: return "`draws`";
    case Option::Warmup: return "`warmup`";
    case Option::TargetAcceptance: return "`adapt_delta`";
    case Option::MaxDepth: return "`max_depth`";
    case Option::UntilEss: return "`until_ess`";
    case Option::MaxDraws: return "`max_draws`";
    case Option::MaxIterations: return "`max_iterations`";
    case Option::Init: return "`init`";
    case Option::Keep: return "`keep`";
    case Option::ChainId: return "`chain_id`";
    case Option::DisableOptimization: return "`optimize=False`";
    case Option::Impute: return "`impute=[\"" + reference.value + "\"]`";
    case Option::DropIncomplete: return "`drop_incomplete=True`";
    case Option::Codes: {
      const std::string name = reference.value.substr(0, reference.value.find('='));
      return name == reference.value ? "a pandas categorical for `" + name + "`"
                                     : "`levels={\"" + name + "\": [...]}`";
    }
    default: return std::nullopt;
  }
}

std::string format_error(const Error& error) {
  std::string text;
  for (const Diagnostic& diagnostic : error.get_diagnostics()) {
    // Without a location between them, the severity would repeat the name of the exception.
    const bool shows_severity = !text.empty() || !diagnostic.span.file.empty();
    text += (text.empty() ? "" : "\n") + format_diagnostic(diagnostic, {format_keyword, shows_severity});
  }
  return text;
}

nb::list to_list(std::span<const Finding> findings, const OptionFormatter& format_option) {
  nb::list tuples;
  for (const Finding& f : findings)
    tuples.append(nb::make_tuple(f.kind, to_str(f.problem), to_str(f.help.format(format_option)), f.variables,
                                 f.serious));
  return tuples;
}

}  // namespace ppc::python
