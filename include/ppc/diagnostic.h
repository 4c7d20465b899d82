#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
/// Errors, warnings and notes as values, which each interface formats with its own option names.
namespace ppc {

enum class Severity { Note, Warning, Error };

/// The class of a diagnostic's cause.
enum class DiagnosticCode {
  Other,
  Program,         ///< The Stan program is invalid, or probably not what was meant.
  Deprecated,      ///< The program uses syntax that Stan has removed.
  Unsupported,     ///< ppc lacks the feature.
  Limit,           ///< A size limit, or the available memory, is exceeded.
  Data,            ///< The data or initial values are invalid, or do not match the program.
  Argument,        ///< An option or an argument of a call is invalid.
  File,            ///< A file cannot be read or written, or is corrupt.
  Mismatch,        ///< Runs, chains or draws do not belong together.
  Evaluation,      ///< The program failed or rejected a point while it ran.
  Initialization,  ///< No valid initial point was found.
  Convergence,     ///< An algorithm gave no usable result.
  Cancelled,
  Internal,  ///< A bug in ppc.
};

/// The options that a hint can name.
enum class Option {
  Draws,
  Warmup,
  TargetAcceptance,
  MaxDepth,
  UntilEss,
  MaxDraws,
  MaxIterations,
  Init,
  Keep,
  Output,
  ChainId,
  Resume,
  DisableOptimization,
  Set,
  Column,
  Matrix,
  Codes,
  Decimal,
  Impute,
  DropIncomplete,
};

struct OptionReference {
  Option option;
  std::string value{};  ///< An example of its value, in the syntax of the command line. May be empty.

  bool operator==(const OptionReference&) const = default;
};

/// Returns an interface's name for an option, or nothing if the interface lacks the option.
using OptionFormatter = std::function<std::optional<std::string>(const OptionReference&)>;

/// The `OptionFormatter` of the command line, which gives `--draws` or `--set N=VALUE`.
[[nodiscard]] std::optional<std::string> format_flag(const OptionReference& reference);

/// Advice on how to fix the cause: literal text, and references to options.
struct Hint {
  using Part = std::variant<std::string, OptionReference>;

  Hint() = default;
  Hint(std::string text);
  Hint(const char* text) : Hint(std::string(text)) {}
  /// For example `{"raise ", OptionReference{Option::Draws}}`.
  Hint(std::initializer_list<Part> list) : parts(list) {}

  /// Returns an empty string if `format_option` lacks an option that the hint names.
  [[nodiscard]] std::string format(const OptionFormatter& format_option = format_flag) const;
  bool operator==(const Hint&) const = default;

  std::vector<Part> parts;
};

/// A range of characters in a file. A member is empty or 0 if it is unknown.
struct Span {
  std::string file{};
  std::size_t line = 0;            ///< From 1.
  std::size_t column = 0;          ///< From 1.
  std::size_t length = 0;          ///< The number of characters to underline. If 0, there is no excerpt.
  std::string excerpt{};           ///< The text of the line, or part of a long one.
  std::size_t excerpt_offset = 0;  ///< The number of characters in `excerpt` before `column`.

  bool operator==(const Span&) const = default;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  DiagnosticCode code = DiagnosticCode::Other;
  Span span{};
  std::string message{};  ///< It names no option, since options differ between interfaces.
  Hint hint{};
};

struct DiagnosticStyle {
  OptionFormatter format_option = format_flag;
  bool shows_severity = true;
};

/// Returns "model.stan:3:5: error: message", then the excerpt with the span underlined, then "help: hint".
[[nodiscard]] std::string format_diagnostic(const Diagnostic& diagnostic, const DiagnosticStyle& style = {});
/// Formats each diagnostic on lines of its own.
[[nodiscard]] std::string format_diagnostics(std::span<const Diagnostic> diagnostics,
                                             const DiagnosticStyle& style = {});

}  // namespace ppc
#pragma GCC visibility pop
