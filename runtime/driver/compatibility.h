#pragma once
#include <filesystem>

#include "runtime/storage/checkpoint.h"

/// Checks that prevent mixing the draws of different runs. Each throws an `Error` that names the difference.
namespace ppc {

/// The model, the data and every option with `ResumePolicy::MustMatch` must equal those in `saved`.
void check_resumable(const Checkpoint& saved, const Model& model, const RunOptions& options,
                     const std::filesystem::path& directory);

/// Any chains that ppc has written in `directory` must be of this model and data.
void check_shared_directory(const Model& model, const std::filesystem::path& directory);

}  // namespace ppc
