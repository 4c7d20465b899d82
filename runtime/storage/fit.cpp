#include "ppc/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "ppc/encoding.h"
#include "runtime/storage/chain_file.h"
#include "support/parallel.h"

namespace ppc {
namespace {

namespace fs = std::filesystem;
using storage::ChainFile;
using storage::get_number;

/// Shorter names come first, so that chain 10 follows chain 9.
std::vector<fs::path> list_csv_files(const fs::path& directory) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().extension() == ".csv" && storage::is_stan_csv(entry))
      files.push_back(entry);
  }
  if (files.empty())
    throw Error(DiagnosticCode::File,
                fmt::format("the directory {} holds no Stan CSV file", directory.string()));
  std::ranges::sort(files, {}, [](const fs::path& file) { return std::pair(file.native().size(), file); });
  return files;
}

std::vector<fs::path> expand_directories(std::span<const fs::path> paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    std::ranges::copy(fs::is_directory(path) ? list_csv_files(path) : std::vector{path},
                      std::back_inserter(files));
  }
  return files;
}

std::vector<ChainFile> read_chains(std::span<const fs::path> paths, const ReadOptions& options) {
  const std::vector<fs::path> files = expand_directories(paths);
  std::vector<ChainFile> chains(files.size());
  ReadOptions chain_options = options;
  chain_options.draw_memory /= std::max<std::size_t>(files.size(), 1);
  parallel_for(files.size(), options.threads,
               [&](std::size_t i) { chains[i] = storage::read_chain_file(files[i], chain_options); });
  return chains;
}

[[noreturn]] void throw_chain_mismatch(const ChainFile& a, const ChainFile& b, std::string_view reason) {
  throw Error(
      DiagnosticCode::Mismatch,
      fmt::format("{} and {} are not two chains of one fit: {}", a.path.string(), b.path.string(), reason),
      "name only the files that belong together");
}

bool has_fingerprints(const ChainFile& chain) { return chain.settings.contains("model_fingerprint"); }

void check_match(const ChainFile& a, const ChainFile& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a.columns, b.columns);
  if (in_a != a.columns.end() && in_b != b.columns.end())
    throw_chain_mismatch(a, b, fmt::format("one has the column `{}` where the other has `{}`", *in_a, *in_b));
  if (a.columns.size() != b.columns.size())
    throw_chain_mismatch(a, b,
                         fmt::format("they have {} and {} columns", a.columns.size(), b.columns.size()));
  // Equal lengths are only weak evidence of compatibility, so they are not required if there are
  // fingerprints.
  const auto reason = has_fingerprints(a) && has_fingerprints(b)
                          ? storage::find_mismatch(a.settings, b.settings)
                          : storage::find_mismatch(a.settings, b.settings, {"num_samples"});
  if (reason) throw_chain_mismatch(a, b, *reason);
}

/// A duplicate chain would look like perfect agreement, and double the effective sample size.
void check_distinct(const ChainFile& a, const ChainFile& b) {
  if (a.first_row == b.first_row && get_number(a.settings, "id", 0) == get_number(b.settings, "id", 0))
    throw_chain_mismatch(a, b, "they are the same chain");
  const auto has_same_value = [&](const char* key) {
    return a.settings.contains(key) && b.settings.contains(key) && a.settings.at(key) == b.settings.at(key);
  };
  if (has_same_value("model_fingerprint") && has_same_value("seed") && has_same_value("id"))
    throw_chain_mismatch(a, b, "they have the same seed and chain number, and so the same random numbers");
}

TransitionStatistics count_transitions(const ChainFile& chain, std::size_t rows) {
  const int max_depth = storage::get_max_depth(chain.settings);
  TransitionStatistics statistics;
  for (const storage::RowDiagnostics& row :
       std::span(chain.row_diagnostics).first(std::min(rows, chain.row_diagnostics.size())))
    statistics.add({.depth = row.depth, .divergent = row.divergent, .energy = row.energy}, max_depth);
  return statistics;
}

/// Returns nothing if the chain has all its planned draws.
std::optional<std::string> describe_incomplete_chain(const ChainFile& chain) {
  if (chain.rows == 0) return "holds no draws after warm-up, and is left out";
  if (chain.has_partial_line) return "stops in the middle of a line, which is left out";
  const int planned_rows =
      get_number(chain.settings, "num_samples", 0) / storage::get_thinning_period(chain.settings);
  if (chain.stopped_early || std::cmp_less(chain.rows, planned_rows))
    return fmt::format("stopped early or is still running, at {} draws", chain.rows);
  return std::nullopt;
}

/// A task of a job array that never started leaves no file, only a gap in the chain ids.
void note_missing_chains(const fs::path& directory, std::span<const ChainFile> chains,
                         std::vector<std::string>& notes) {
  std::set<int> ids;
  for (const ChainFile& chain : chains) {
    int id = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    if (std::sscanf(chain.path.filename().c_str(), "chain_%9d.csv", &id) != 1) return;
    ids.insert(id);
  }
  std::vector<std::string> gaps;
  int next = 1;
  for (const int id : ids) {
    if (id > next)
      gaps.push_back(id == next + 1 ? fmt::to_string(next) : fmt::format("{} to {}", next, id - 1));
    next = std::max(next, id + 1);
  }
  if (!gaps.empty())
    notes.push_back(fmt::format("{} has no chain {}.", directory.string(), fmt::join(gaps, ", ")));
}

/// Without fingerprints, only the name of the data file indicates that chains used different data.
void note_different_data_files(std::span<const ChainFile> chains, std::vector<std::string>& notes) {
  std::set<std::string_view> files;
  for (const ChainFile& chain : chains) {
    const auto file = chain.settings.find("file");
    if (file != chain.settings.end() && !chain.settings.contains("data_fingerprint"))
      files.insert(file->second);
  }
  if (files.size() > 1) {
    notes.push_back(fmt::format(
        "The chains name different data files ({}). They belong together only if those hold the same data.",
        fmt::join(files, ", ")));
  }
}

}  // namespace

std::string Fit::get_setting(std::string_view key) const { return storage::get_text(settings, key); }

DataEncoding get_encoding(const Fit& fit) { return parse_encoding(fit.get_setting("data_encoding")); }

DataEncoding read_encoding(std::span<const fs::path> paths) {
  for (const fs::path& file : expand_directories(paths)) {
    if (!fs::is_regular_file(file)) continue;
    const std::string text = storage::get_text(storage::read_settings(file), "data_encoding");
    if (!text.empty()) return parse_encoding(text);
  }
  return {};
}

std::string_view get_variable_name(std::string_view name) { return name.substr(0, name.find_first_of("[.")); }

Fit read_fit(std::span<const fs::path> paths, const ReadOptions& options) {
  std::vector<ChainFile> chains = read_chains(paths, options);
  std::vector<std::string> notes;
  std::vector<fs::path> unfinished;
  for (const ChainFile& chain : chains) {
    if (const auto reason = describe_incomplete_chain(chain)) {
      notes.push_back(fmt::format("{} {}.", chain.path.string(), *reason));
      unfinished.push_back(chain.path);
    }
  }
  if (paths.size() == 1 && fs::is_directory(paths[0])) note_missing_chains(paths[0], chains, notes);
  std::erase_if(chains, [](const ChainFile& chain) { return chain.rows == 0; });
  if (chains.empty()) {
    throw Error(DiagnosticCode::File,
                fmt::format("there are no draws after warm-up{}{}", paths.empty() ? "" : " in ",
                            fmt::join(std::vector<std::string>(paths.begin(), paths.end()), ", ")));
  }
  if (chains.front().names.empty()) {
    throw Error(Diagnostic{.code = DiagnosticCode::File,
                           .span = {.file = chains.front().path.string()},
                           .message = "the file holds no variables"});
  }
  for (std::size_t i = 1; i < chains.size(); ++i) {
    check_match(chains.front(), chains[i]);
    // Chains with the same codes are compatible even if only some of them store the levels.
    if (const auto encoding = chains[i].settings.find("data_encoding"); encoding != chains[i].settings.end())
      chains.front().settings.insert(*encoding);
    for (std::size_t j = 0; j < i; ++j) check_distinct(chains[j], chains[i]);
  }
  note_different_data_files(chains, notes);
  const auto [shortest, longest] = std::ranges::minmax_element(chains, {}, &ChainFile::rows);
  const std::size_t rows = shortest->rows;
  if (longest->rows > rows) {
    notes.push_back(
        fmt::format("The chains hold from {0} to {1} draws, so only the first {0} of each are used.", rows,
                    longest->rows));
  }

  std::vector<fs::path> files;
  storage::DrawStores stores;
  std::vector<TransitionStatistics> transitions;
  for (const ChainFile& chain : chains) {
    files.push_back(chain.path);
    stores.push_back(chain.draws);
    transitions.push_back(count_transitions(chain, rows));
  }
  return {.files = std::move(files),
          .settings = chains.front().settings,
          .names = chains.front().names,
          .draws = view_stores(stores, 0, chains.front().names.size()),
          .transitions = std::move(transitions),
          .notes = std::move(notes),
          .unfinished = std::move(unfinished)};
}

}  // namespace ppc
