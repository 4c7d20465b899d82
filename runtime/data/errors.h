// Builds and collects the diagnostics of the data readers.
#pragma once
#include <string>
#include <utility>
#include <vector>

#include "ppc/error.h"

namespace ppc::data {

/// Returns an error about the file or other source `origin` as a whole.
[[nodiscard]] inline Diagnostic make_data_error(std::string origin, std::string message, Hint hint = {}) {
  return {.code = DiagnosticCode::Data,
          .span = {std::move(origin)},
          .message = std::move(message),
          .hint = std::move(hint)};
}

/// Runs `step`. If it throws `Error`, appends its diagnostics to `errors`, with `context` before each
/// message.
void collect_errors(std::vector<Diagnostic>& errors, const std::string& context, const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    for (const Diagnostic& diagnostic : error.get_diagnostics())
      errors.emplace_back(diagnostic).message.insert(0, context);
  }
}

}  // namespace ppc::data
