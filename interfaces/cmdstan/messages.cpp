#include "interfaces/cmdstan/messages.h"

#include <sstream>

#include "interfaces/console/console.h"

namespace ppc::cmdstan {

std::optional<std::string> format_argument(const OptionReference& reference) {
  switch (reference.option) {
    case Option::Draws: return "num_samples";
    case Option::Warmup: return "num_warmup";
    case Option::TargetAcceptance: return "adapt delta";
    case Option::MaxDepth: return "max_depth";
    case Option::MaxIterations: return "iter";
    case Option::Init: return "init";
    case Option::ChainId: return "id";
    case Option::DisableOptimization: return "STANCFLAGS=--O0";
    default: return std::nullopt;
  }
}

void show_finding(const Finding& finding) {
  cli::show(format_diagnostic(finding.to_diagnostic(), {format_argument}));
}

void show_errors(std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    // Without a location between them, the severity would repeat the prefix.
    const bool shows_severity = diagnostic.severity != Severity::Error || !diagnostic.span.file.empty();
    std::istringstream lines(format_diagnostic(diagnostic, {format_argument, shows_severity}));
    for (std::string line; std::getline(lines, line);) cli::show("Error: " + line);
  }
}

}  // namespace ppc::cmdstan
