#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ppc/derivation.h"
#include "ppc/fit.h"
#include "ppc/run_options.h"

#pragma GCC visibility push(default)
/// A run samples a model into a directory: a Stan CSV file for each chain, a verdict and a checkpoint.
namespace ppc {

/// Each is optional. The first two are as in `SampleCallbacks`.
struct RunCallbacks {
  StartHook on_start;
  std::function<void(const Draw&)> on_draw;
  std::function<void()> on_sampled;  ///< Called after the last draw, before the summaries are computed.
};

/// The summaries are those of the saved columns. The draws are in `files`, for `read_fit` or
/// `read_posterior`.
struct RunResult : FitSummary {
  SampleReport report;
  int draws = 0;  ///< The number per chain, before thinning.
  /// The run was resumed with another build, processor or compilation options. Its draws are valid, but may
  /// differ from those of an uninterrupted run.
  bool changed_platform = false;
  std::vector<std::filesystem::path> files;
};

/// Returns `lp__` and the columns that `keep` selects, in the program's syntax. Throws `Error` for an unknown
/// name.
[[nodiscard]] std::vector<std::string> get_saved_names(const Model& model,
                                                       const std::vector<std::string>& keep);

/// Starts a run in an existing directory. Throws `Error` if one of its chains is there already, or if a
/// shared directory holds chains of another model or other data. The run can be resumed however it stops,
/// unless it fails before it writes anything, in which case it leaves no files.
RunResult run(const Model& model, const RunOptions& options, const std::filesystem::path& directory,
              const RunCallbacks& callbacks = {});

struct SavedRun {
  /// The options that continue the run as planned, except for `inits`. The model must have the same seed.
  RunOptions options;
  /// If false, resuming restarts the run, and needs the original `inits` and `on_start`.
  bool is_warmup_complete = false;
  Derivation derivation{};  ///< That of the model.
};

/// Reads the checkpoint of the run in `directory`, or of the run that shares it and begins with the chain
/// `first_chain_id`. Throws `Error` if there is no valid checkpoint.
[[nodiscard]] SavedRun read_saved_run(const std::filesystem::path& directory,
                                      std::optional<int> first_chain_id = {});

/// Continues a killed, cancelled or finished run, and produces the draws of an uninterrupted run. Throws
/// `Error`, without modifying the files, if an option with `ResumePolicy::MustMatch`, the model or the data
/// differ, or if `options.draws` is less than the files hold.
RunResult resume(const Model& model, const RunOptions& options, const std::filesystem::path& directory,
                 const RunCallbacks& callbacks = {});

}  // namespace ppc
#pragma GCC visibility pop
