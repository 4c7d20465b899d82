#pragma once
#include <atomic>
#include <string>
#include <string_view>

#include "ppc/diagnostic.h"

/// The process's standard streams and signals. Writing never throws, and is thread-safe. A failed write only
/// changes the exit status, so that it cannot lose draws.
namespace ppc::cli {

/// The exit status under `--strict` when there is a serious finding.
inline constexpr int kBadVerdictStatus = 3;

/// Must be called first. A closed pipe or a file size limit then fails a write instead of terminating the
/// process.
void open_console();
/// Must be called last, with the command's exit `status`. Returns the process's exit status, which is 1 if
/// any write failed.
[[nodiscard]] int close_console(int status);

/// Writes `text` to standard output, and flushes it.
void print(std::string_view text);
/// Writes `line` and a newline to standard output, without flushing.
void print_line(std::string_view line);
/// Writes `line` to standard error in one call, and adds a newline if it has none.
void show(std::string_view line);
/// Formats `diagnostic` with the command line's option names, and writes it to standard error.
void show_diagnostic(const Diagnostic& diagnostic);
void show_note(std::string message);
/// Writes `text` to standard error unchanged.
void show_text(std::string_view text);

/// Makes SIGINT and SIGTERM only set `get_stop_flag`. A SIGINT after either terminates the process.
void catch_interrupts();
/// Returns the flag that is set by a caught signal, or when standard output fails.
[[nodiscard]] const std::atomic<bool>& get_stop_flag();
/// Returns the exit status of a command that the flag stopped: 128 plus the signal number, as in a shell.
[[nodiscard]] int get_interrupted_status();

}  // namespace ppc::cli
