#include "interfaces/cli/output_directory.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "ppc/error.h"
#include "ppc/files.h"
#include "ppc/posterior.h"

namespace ppc::cli {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kDefaultParent = "ppc-runs";

fs::path get_run_path(const fs::path& parent, const std::string& model, std::int64_t number) {
  return parent / fmt::format("{}-{}", model, number);
}

/// Returns 0 if `parent` has no directory for `model`.
int find_max_run_number(const fs::path& parent, const std::string& model) {
  int highest = 0;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(parent, ignored)) {
    const std::string name = entry.filename();
    int number = 0;
    std::from_chars(name.data() + (name.rfind('-') + 1), name.data() + name.size(), number);
    if (entry == get_run_path(parent, model, number)) highest = std::max(highest, number);
  }
  return highest;
}

/// A run that is killed during warm-up leaves only empty files.
bool holds_draws(const fs::path& file) {
  const std::string name = file.filename();
  std::error_code error;
  return (name == kApproximationFile || (name.starts_with("chain_") && name.ends_with(".csv"))) &&
         !fs::is_empty(file, error) && !error;
}

}  // namespace

fs::path find_latest_run_directory(const std::string& model) {
  if (const int number = find_max_run_number(kDefaultParent, model); number > 0)
    return get_run_path(kDefaultParent, model, number);
  throw Error(DiagnosticCode::File, fmt::format("{} holds no run of {} to resume", kDefaultParent, model),
              {"name the run's directory with ", OptionReference{Option::Output}});
}

OutputDirectory::OutputDirectory(const std::string& requested, const std::string& model,
                                 const std::string& parent)
    : path(requested) {
  if (requested.empty()) {
    const fs::path parent_directory = parent.empty() ? kDefaultParent : parent;
    for (std::int64_t number = find_max_run_number(parent_directory, model); !was_created_;) {
      path = get_run_path(parent_directory, model, ++number);
      was_created_ = make_directory(path);
    }
  } else {
    was_created_ = make_directory(path);
  }
  if (std::ranges::any_of(fs::directory_iterator(path), holds_draws)) {
    throw Error(DiagnosticCode::File, fmt::format("{} already holds a run", path.string()),
                {"choose another ", OptionReference{Option::Output}, ", remove it first, or continue with ",
                 OptionReference{Option::Resume}});
  }
}

OutputDirectory::~OutputDirectory() {
  std::error_code not_empty;
  if (was_created_) fs::remove(path, not_empty);
}

}  // namespace ppc::cli
