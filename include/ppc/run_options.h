#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/thinning.h"

#pragma GCC visibility push(default)
namespace ppc {

/// `warmup_values` also saves the warm-up draws. A new option needs a row in `for_each_run_option`.
struct RunOptions : ModelSampleOptions {
  int thin = 1;
  std::vector<std::string> keep;  ///< The variables to save. If it is empty, all are saved.
  std::optional<int> until_ess;   ///< Extends the run until every parameter has this ESS and a low R-hat.
  std::optional<int> max_draws;   ///< The limit of that extension. If absent, 20 times `draws`.
  std::string data_file;          ///< This and `init` are only recorded in the headers of the files.
  std::string init;
  /// Lets runs of other chains use the directory too, even concurrently. The checkpoint and the verdict are
  /// then named after the first chain, as they always are if its id is not 1.
  bool shares_directory = false;
  /// The number of bytes of draws to hold in memory. The rest are spilled to a temporary file.
  std::size_t draw_memory = std::size_t{32} << 20U;

  [[nodiscard]] Thinning get_thinning() const { return {thin, warmup_values}; }
  [[nodiscard]] int get_max_draw_count() const {
    return max_draws.value_or(static_cast<int>(std::min(20.0 * draws, 1e9)));
  }
};

/// How `resume` treats an option.
enum class ResumePolicy {
  MustMatch,  ///< The checkpoint stores it, and another value is an error.
  MayChange,  ///< The checkpoint stores it, and the caller may override it.
  NotStored,
};

struct RunOptionInfo {
  std::string_view name;  ///< The command line's flag for the option, if it has one, is derived from this.
  ResumePolicy policy;
  std::string_view description{};  ///< A noun phrase for the error that `MustMatch` causes.
};

/// The table of run options. Calls `visit(info, member)` with a pointer to each member of `RunOptions` that
/// is a plain setting. The checkpoint stores them in this order, so a change needs a new format version.
void for_each_run_option(const auto& visit) {
  using enum ResumePolicy;
  using Info = RunOptionInfo;
  visit(Info{"chains", MustMatch, "number of chains"}, &RunOptions::chains);
  visit(Info{"seed", MustMatch, "seed"}, &RunOptions::seed);
  visit(Info{"warmup", MustMatch, "length of warm-up"}, &RunOptions::warmup);
  visit(Info{"draws", MayChange}, &RunOptions::draws);
  visit(Info{"adaptation", MustMatch, "adaptation"}, &RunOptions::adaptation);
  visit(Info{"adapt_delta", MustMatch, "target acceptance"}, &RunOptions::target_acceptance);
  visit(Info{"max_depth", MustMatch, "maximum depth"}, &RunOptions::max_depth);
  visit(Info{"save_warmup", MustMatch, "saving of warm-up"}, &RunOptions::warmup_values);
  visit(Info{"thin", MustMatch, "thinning"}, &RunOptions::thin);
  visit(Info{"keep", MustMatch, "selection of variables"}, &RunOptions::keep);
  visit(Info{"until_ess", MayChange}, &RunOptions::until_ess);
  visit(Info{"max_draws", MayChange}, &RunOptions::max_draws);
  visit(Info{"init", MustMatch, "initialization"}, &RunOptions::init);
  visit(Info{"init_radius", MustMatch, "initialization radius"}, &RunOptions::init_radius);
  visit(Info{"chain_id", MustMatch, "first chain id"}, &RunOptions::first_chain_id);
  visit(Info{"shares_directory", MayChange}, &RunOptions::shares_directory);
  visit(Info{"step_size", MustMatch, "initial step size"}, &RunOptions::step_size);
  visit(Info{"step_jitter", MustMatch, "step size jitter"}, &RunOptions::step_jitter);
  visit(Info{"metric", MustMatch, "metric type"}, &RunOptions::metric);
  visit(Info{"inverse_metrics", MustMatch, "initial metric's fingerprint"}, &RunOptions::inverse_metrics);
  visit(Info{"stan", MustMatch, "configuration of Stan's adaptation"}, &RunOptions::stan);
  visit(Info{"threads", NotStored}, &RunOptions::threads);
  visit(Info{"draw_memory", NotStored}, &RunOptions::draw_memory);
}

}  // namespace ppc
#pragma GCC visibility pop
