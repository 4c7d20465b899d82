#pragma once
#include <filesystem>
#include <span>
#include <vector>

#include "ppc/diagnostics.h"
#include "support/json_writer.h"

/// Verdicts as JSON. A saved verdict lists the names and sizes of the chain files that it covers.
namespace ppc::storage {

inline constexpr std::string_view kVerdictFile = "verdict.json";

/// Each writes fields into the current object.
void write_findings(JsonWriter& json, std::span<const Finding> findings);
void write_verdict(JsonWriter& json, const Verdict& verdict);

/// `file` is in the directory of the closed `chains`. Its name is `kVerdictFile`, optionally prefixed by the
/// first chain's stem and `_`.
void write_saved_verdict(const std::filesystem::path& file, const Verdict& verdict,
                         std::span<const std::filesystem::path> chains);

struct SavedVerdict {
  std::filesystem::path first_chain;
  Verdict verdict;
};

/// Returns the verdicts in the directories of `chains` that cover only these files, at their current sizes.
[[nodiscard]] std::vector<SavedVerdict> read_saved_verdicts(std::span<const std::filesystem::path> chains);

}  // namespace ppc::storage
