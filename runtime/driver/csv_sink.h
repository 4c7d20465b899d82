#pragma once
#include <filesystem>
#include <vector>

#include "ppc/driver.h"
#include "ppc/stan_csv.h"
#include "runtime/storage/draw_store.h"
#include "runtime/storage/file_lock.h"

namespace ppc {

/// The paths of a run's files. Two runs have the same checkpoint or verdict path only if they share a chain.
struct RunFiles {
  RunFiles(const std::filesystem::path& directory, const RunOptions& options);

  std::vector<std::filesystem::path> chains;
  std::filesystem::path checkpoint;
  std::filesystem::path verdict;
};

/// Streams each chain to a Stan CSV file, and keeps a copy of the saved draws in bounded memory.
class CsvSink : public DrawSink {
 public:
  /// Locks the files, but writes nothing. Throws `Error` if another run holds a lock.
  CsvSink(const Model& model, const DrawSource& source, const RunOptions& options,
          const std::filesystem::path& directory);

  [[nodiscard]] const RunFiles& get_files() const { return files_; }
  /// Throws `Error` unless every file is empty.
  void check_empty() const { lock_.check_empty(); }

  void write_draw(const Draw& draw, SavedValues values) override;
  void write_tuning(int chain, const Tuning& tuning) override { writers_[chain].write_tuning(tuning); }
  void close(const SampleReport& report, int draw_count) override;
  [[nodiscard]] ColumnSelector get_saved_draws() const override;
  [[nodiscard]] std::optional<std::filesystem::path> get_spill_directory() const override {
    return directory_;
  }

 protected:
  void close_chain(CsvWriter& writer, int draw_count, const ChainReport& report) const;

  std::filesystem::path directory_;
  RunFiles files_;
  CsvLayout layout_;
  FileLock lock_;  ///< It removes empty files, so it must outlive the writers.
  std::vector<CsvWriter> writers_;
  storage::DrawStores stores_;  ///< `lp__`, then the saved columns.
  int planned_draw_count_;
};

}  // namespace ppc
