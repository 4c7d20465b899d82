#pragma once
#include <optional>
#include <span>
#include <string>

#include "ppc/diagnostics.h"

/// Diagnostics with CmdStan's argument names, on standard error.
namespace ppc::cmdstan {

/// The `OptionFormatter` of the stand-in, which returns `num_samples` for `Option::Draws`.
[[nodiscard]] std::optional<std::string> format_argument(const OptionReference& reference);

void show_finding(const Finding& finding);

/// Starts every line with `Error: `, since cmdstanpy forwards only lines that begin with `Er` or `Ex`.
void show_errors(std::span<const Diagnostic> diagnostics);

}  // namespace ppc::cmdstan
