#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "ppc/error.h"

namespace ppc {

struct SourceFile {
  std::string name;
  std::string text;
  std::uint32_t first_line = 1;  ///< The line number of the start of `text`, which may be an excerpt.
};

/// Reads a main or an included file. Reading stops after `kMaxSourceBytes` + 1 bytes. Throws `Error` if it
/// cannot be read.
[[nodiscard]] SourceFile read_source_file(const std::filesystem::path& path);

/// The bytes [begin, end) of a file that the program or the library keeps alive.
struct SourceSpan {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view text() const {
    return std::string_view(file->text).substr(begin, end - begin);
  }
};

/// Returns the span of the whole file, truncated to `kMaxSourceBytes` + 1 bytes.
[[nodiscard]] SourceSpan whole(const SourceFile& file);

/// Returns the span from the start of `first` to the end of `last`, or `first` if an #include lies between
/// them.
[[nodiscard]] SourceSpan cover(const SourceSpan& first, const SourceSpan& last);

/// Returns the line, column and excerpt of `span`, in a form that outlives its file.
[[nodiscard]] Span resolve_span(const SourceSpan& span);

[[nodiscard]] Diagnostic make_diagnostic(Severity severity, DiagnosticCode code, const SourceSpan& span,
                                         std::string message, Hint hint = {});
[[noreturn]] void throw_error_at(DiagnosticCode code, const SourceSpan& span, std::string message,
                                 Hint hint = {});

}  // namespace ppc
