#pragma once
#include <filesystem>
#include <string>

namespace ppc::cli {

/// The directory for the draws: `requested`, which must not hold a run, or if that is empty a new one under
/// `parent`, which defaults to `ppc-runs`. The destructor removes a directory that it created if that is
/// still empty.
class OutputDirectory {
 public:
  OutputDirectory(const std::string& requested, const std::string& model, const std::string& parent = {});
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory();

  std::filesystem::path path;

 private:
  bool was_created_ = false;
};

/// Returns the directory under `ppc-runs` that was last created for `model`. Throws `Error` if there is none.
[[nodiscard]] std::filesystem::path find_latest_run_directory(const std::string& model);

}  // namespace ppc::cli
