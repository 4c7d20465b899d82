#pragma once
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/diagnostics.h"

#pragma GCC visibility push(default)
namespace ppc {

/// The summaries of a run's saved draws and its verdict: the common part of `Posterior` and `RunResult`.
struct FitSummary {
  std::vector<Summary> summaries;  ///< Those of `lp__` and the model's columns. Empty if there are no draws.
  Verdict verdict;
};

/// Draws to diagnose, compare or report, accessed by column in bounded memory. They come from Stan CSV files,
/// without the warm-up, or from a `Posterior`. Every chain has the same length.
struct Fit {
  std::vector<std::filesystem::path> files;                  ///< One per chain.
  std::map<std::string, std::string, std::less<>> settings;  ///< The first file's `key = value` comments.
  std::vector<std::string> names;                            ///< The columns of `draws`, such as `m[1,2]`.
  DrawTable draws;
  /// One per chain. Each is empty unless the sampler was NUTS.
  std::vector<TransitionStatistics> transitions;
  std::vector<std::string> notes;  ///< Messages that say what was skipped and why.
  std::optional<Verdict> verdict;  ///< Present if the draws were made in memory, and so have no files.
  /// The chains that have fewer draws than were planned, including empty ones, which are not in `files`.
  std::vector<std::filesystem::path> unfinished;

  /// Returns an empty string if the files do not record `key`.
  [[nodiscard]] std::string get_setting(std::string_view key) const;
};

struct ReadOptions {
  /// The variables or elements to read. If it is empty, `lp__` and all the model's columns are read.
  std::vector<std::string> variables;
  int threads = 0;              ///< 0 uses every processor.
  bool reads_all_rows = false;  ///< Also reads the rows that are not posterior draws, such as the warm-up.
  /// The number of bytes of draws to hold in memory. The rest are spilled to an unnamed temporary file.
  std::size_t draw_memory = std::size_t{256} << 20U;
};

/// Reads the files that ppc or CmdStan wrote. A directory expands to the Stan CSV files in it. The chains of
/// a killed run are truncated to the shortest. Throws `Error` for a corrupt file, an unknown variable, or
/// incompatible chains.
[[nodiscard]] Fit read_fit(std::span<const std::filesystem::path> paths, const ReadOptions& options = {});

/// Returns the variable that an element belongs to: `m` for `m[1,2]`.
[[nodiscard]] std::string_view get_variable_name(std::string_view name);

/// Returns the verdict on a fit, given the `summaries` of its columns, which are computed if they are empty.
/// A verdict that was saved for exactly these files takes precedence, because it also covers the draws that
/// were thinned or not kept. For the same reason, the verdicts of runs that shared a directory contribute
/// their findings about transitions.
[[nodiscard]] Verdict compute_verdict(const Fit& fit, std::span<const Summary> summaries, int threads = 0);

/// Returns the contents of `verdict.json`, without the list of files.
[[nodiscard]] std::string format_verdict_json(const Verdict& verdict);

/// Returns the formatted findings, preceded by the passed checks if no finding is serious.
[[nodiscard]] std::string verdict_text(const Verdict& verdict);

}  // namespace ppc
#pragma GCC visibility pop
