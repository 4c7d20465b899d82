#include "interfaces/console/console.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>

namespace ppc::cli {
namespace {

std::atomic<bool> stop = false;
std::atomic<int> caught_signal = 0;
std::atomic<int> output_errno = 0;

bool write_text(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size();
}

void check_output(bool written) {
  if (written) return;
  output_errno = errno;
  stop = true;
}

}  // namespace

void open_console() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // An output file must not get the descriptor of a closed stream. Writes to this read-only placeholder fail
  // too.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  // Each chain holds a few files open, and the usual soft limit is 1024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

int close_console(int status) {
  check_output(std::fflush(stdout) == 0);
  if (std::ferror(stdout) != 0) {
    show_diagnostic(
        {.code = DiagnosticCode::File,
         .message = "cannot write to standard output" +
                    (output_errno == 0 ? "" : ": " + std::generic_category().message(output_errno))});
  }
  return std::ferror(stdout) != 0 || std::ferror(stderr) != 0 ? 1 : status;
}

void print(std::string_view text) { check_output(write_text(stdout, text) && std::fflush(stdout) == 0); }

void print_line(std::string_view line) { check_output(write_text(stdout, std::string(line) + '\n')); }

void show(std::string_view line) { show_text(std::string(line) + (line.ends_with('\n') ? "" : "\n")); }

void show_diagnostic(const Diagnostic& diagnostic) { show(format_diagnostic(diagnostic)); }

void show_note(std::string message) {
  show_diagnostic({.severity = Severity::Note, .message = std::move(message)});
}

void show_text(std::string_view text) { write_text(stderr, text); }

void catch_interrupts() {
  if (stop) return;
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int caught) {
      caught_signal = caught;
      stop = true;
      // SIGTERM stays caught, as `timeout` and schedulers may send it to a process and again to its group.
      std::signal(SIGINT, SIG_DFL);
    });
  }
}

const std::atomic<bool>& get_stop_flag() { return stop; }

int get_interrupted_status() { return caught_signal == 0 ? 1 : 128 + caught_signal; }

}  // namespace ppc::cli
