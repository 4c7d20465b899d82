// The syntax and names that Stan has removed and ppc still reads.
#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/frontend/source.h"

namespace ppc::frontend {

/// Returns the current names for a deprecated function, to be tried in order. Empty if the name is not
/// deprecated.
[[nodiscard]] std::vector<std::string> get_current_names(std::string_view old_name);

/// Returns the deprecated name of a user's `_lpdf`, `_lpmf`, `_lcdf` or `_lccdf` function, or an empty
/// string.
[[nodiscard]] std::string get_deprecated_name(std::string_view current_name);

/// Whether Stan reserved this word after programs had come to use it as a name.
[[nodiscard]] bool is_newer_keyword(std::string_view word);

/// Collects a program's uses of deprecated syntax into one note.
class DeprecationLog {
 public:
  void record(const SourceSpan& span, std::string_view deprecated_form, std::string_view current_form);

  [[nodiscard]] bool any() const { return !changes_.empty(); }

  /// Returns the note, located at the first use, if there is any.
  [[nodiscard]] std::optional<Diagnostic> note() const;

 private:
  SourceSpan first_;
  std::vector<std::string> changes_;
};

}  // namespace ppc::frontend
