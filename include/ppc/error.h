#pragma once
#include <memory>
#include <stdexcept>

#include "ppc/diagnostic.h"

#pragma GCC visibility push(default)
namespace ppc {

/// An error in the program, the data or the options. `what()` is its diagnostics in the default style.
class Error : public std::runtime_error {
 public:
  /// `diagnostics` holds one or more errors, and any notes that belong to them.
  explicit Error(std::vector<Diagnostic> diagnostics);
  explicit Error(Diagnostic diagnostic) : Error(std::vector{std::move(diagnostic)}) {}
  Error(DiagnosticCode code, std::string message, Hint hint = {})
      : Error(Diagnostic{.code = code, .message = std::move(message), .hint = std::move(hint)}) {}
  explicit Error(std::string message) : Error(DiagnosticCode::Other, std::move(message)) {}

  [[nodiscard]] const std::vector<Diagnostic>& get_diagnostics() const { return *diagnostics_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;  ///< Shared, so that copying cannot throw.
};

/// The caller's cancellation flag was set.
class Cancelled : public Error {
 public:
  Cancelled() : Error(DiagnosticCode::Cancelled, "cancelled") {}
};

}  // namespace ppc
#pragma GCC visibility pop
