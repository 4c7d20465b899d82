#include "compiler/frontend/source.h"

#include <algorithm>

#include "compiler/frontend/limits.h"
#include "support/read_text.h"

namespace ppc {
namespace {

/// Long lines are cut to this many bytes on each side of the span's start.
constexpr std::size_t kContext = 120;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::size_t count_characters(std::string_view text) { return std::ranges::count_if(text, starts_character); }

/// Replaces control characters by spaces, so that the underline aligns and the terminal interprets none.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char byte) { return byte < ' '; }, ' ');
  return result;
}

}  // namespace

SourceFile read_source_file(const std::filesystem::path& path) {
  return {path.string(), read_text(path, frontend::kMaxSourceBytes + 1)};
}

SourceSpan whole(const SourceFile& file) {
  return {&file, 0, static_cast<std::uint32_t>(std::min(file.text.size(), frontend::kMaxSourceBytes + 1))};
}

SourceSpan cover(const SourceSpan& first, const SourceSpan& last) {
  return first.file == last.file && first.begin <= last.end ? SourceSpan{first.file, first.begin, last.end}
                                                            : first;
}

Span resolve_span(const SourceSpan& span) {
  if (span.file == nullptr) return {};
  const std::string_view text = span.file->text;
  std::string_view before = text.substr(0, span.begin);
  const std::size_t line =
      span.file->first_line + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  const std::size_t column = count_characters(before) + 1;
  before.remove_prefix(before.size() - std::min(before.size(), kContext));
  std::string_view after = text.substr(span.begin, kContext);
  after = after.substr(0, after.find_first_of("\r\n"));
  return {.file = span.file->name,
          .line = line,
          .column = column,
          .length = std::max<std::size_t>(count_characters(after.substr(0, span.end - span.begin)), 1),
          .excerpt = printable(before) + printable(after),
          .excerpt_offset = count_characters(before)};
}

Diagnostic make_diagnostic(Severity severity, DiagnosticCode code, const SourceSpan& span,
                           std::string message, Hint hint) {
  return {severity, code, resolve_span(span), std::move(message), std::move(hint)};
}

void throw_error_at(DiagnosticCode code, const SourceSpan& span, std::string message, Hint hint) {
  throw Error(make_diagnostic(Severity::Error, code, span, std::move(message), std::move(hint)));
}

}  // namespace ppc
