#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "ppc/run.h"
#include "ppc/stan_csv.h"
#include "runtime/mcmc/snapshot.h"
#include "support/write_file.h"

namespace ppc {

/// The output of one chain up to a checkpoint.
struct ChainRecord {
  CsvOffset offset;
  TransitionStatistics statistics;
};

/// The state of a run before its warm-up, with no chains or records, or at a point where all its chains have
/// the same length.
struct Checkpoint {
  std::string model_fingerprint;
  std::string data_fingerprint;
  std::string platform_fingerprint;
  RunOptions options;            ///< `draws` is the length that was planned at that point.
  std::uint64_t init_count = 0;  ///< The size of `options.inits`, which are not stored.
  std::vector<ChainSnapshot> chains;
  std::vector<ChainRecord> records;
};

/// Replaces the file atomically, so that a failure or a kill leaves the old checkpoint or the new.
void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint, Durability durability);

/// Throws `Error` if it is missing, corrupt or in an unknown version of the format.
[[nodiscard]] Checkpoint read_checkpoint(const std::filesystem::path& file);

[[noreturn]] void throw_corrupt_checkpoint_error(const std::filesystem::path& file);

}  // namespace ppc
