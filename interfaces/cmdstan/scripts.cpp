#include "interfaces/cmdstan/scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "interfaces/cmdstan/stand_in.h"
#include "ppc/error.h"
#include "ppc/files.h"
#include "ppc/stan_csv.h"

namespace ppc::cmdstan {
namespace {

namespace fs = std::filesystem;

// The shell reads no further than `exec`, so anything may follow.
constexpr std::string_view kLauncher = R"(#!/bin/sh
{}ppc={}
if [ ! -x "$ppc" ]; then
  printf 'Error: %s was made by the ppc at %s, which no longer exists. %s\n' "$0" "$ppc" {} >&2
  exit 1
fi
exec "$ppc" {} {} "$@"
)";

/// cmdstanpy runs `info` before every fit and hides its error output, so it must work without ppc.
constexpr std::string_view kInfoHandler = R"(if [ "$1" = info ]; then
  echo 'stan_version_major = {}
stan_version_minor = {}
stan_version_patch = {}
STAN_THREADS={}
STAN_MPI=false
STAN_OPENCL=false
STAN_NO_RANGE_CHECKS=false'
  exit
fi
)";

/// In an executable, the format version follows this marker. Format 1 then has a line for each field of
/// `Executable` except the bundle, which is the rest of the file.
constexpr std::string_view kPayloadMarker = "\n# ppc model, format ";
constexpr int kFormat = 1;

std::string quote_for_shell(std::string_view text) {
  std::string arg = "'";
  for (const char c : text) arg += c == '\'' ? R"('\'')" : std::string(1, c);
  return arg + "'";
}

std::string format_launcher(std::string_view prologue, std::string_view arguments, std::string_view hint) {
  return fmt::format(kLauncher, prologue, quote_for_shell(fs::canonical("/proc/self/exe").string()),
                     quote_for_shell(hint), kToolCommand, arguments);
}

void write_script(const fs::path& file, std::string_view text) {
  write_file(file, text);
  fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

std::string remove_newlines(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

void write_tool(const fs::path& file, std::string_view tool) {
  write_script(file, format_launcher("", tool, "Run `ppc stand-in cmdstan` on this directory again."));
}

void write_executable(const fs::path& file, const Executable& executable, bool threads) {
  const std::string script =
      format_launcher(fmt::format(kInfoHandler, kStanVersion[0], kStanVersion[1], kStanVersion[2], threads),
                      fmt::format(R"({} "$0")", kModelTool), "Delete it, and compile the model again.");
  write_script(file, fmt::format("{}{}{}\n{}\n{}\n{:d}\n{}", script, kPayloadMarker, kFormat,
                                 remove_newlines(executable.name), remove_newlines(executable.flags),
                                 executable.optimize, executable.bundle));
}

Executable read_executable(const fs::path& file) {
  const std::string text = read_text(file);
  const std::size_t marker = text.find(kPayloadMarker);
  std::istringstream stream(marker == std::string::npos ? "" : text.substr(marker + kPayloadMarker.size()));
  int format_version = 0;
  Executable executable;
  if (stream >> format_version && format_version > kFormat)
    throw Error(DiagnosticCode::File, fmt::format("{} was made by a later version of ppc", file.string()),
                "compile it again");
  std::getline(std::getline(stream.ignore(), executable.name), executable.flags);
  if (!(stream >> executable.optimize).ignore())
    throw Error(DiagnosticCode::File, fmt::format("{} is corrupt", file.string()),
                "delete it, and compile the model again");
  executable.bundle.assign(std::istreambuf_iterator<char>(stream), {});
  return executable;
}

}  // namespace ppc::cmdstan
