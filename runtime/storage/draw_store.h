#pragma once
#include <filesystem>
#include <fstream>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "ppc/diagnostics.h"

namespace ppc::storage {

/// One chain's draws in bounded memory, appended by row and read by column. Rows that do not fit are spilled
/// to an unnamed file, in column-major blocks. Failures throw `Error`.
class DrawStore {
 public:
  /// Uses about `memory` bytes. Its file is in `directory`, or in the temporary directory if that is empty.
  DrawStore(std::size_t column_count, std::size_t memory, std::filesystem::path directory = {});

  /// Avoids reallocation. An overestimate costs only address space.
  void reserve(std::size_t row_count);
  /// Appends one row, which may be given in two parts.
  void append(std::span<const double> head, std::span<const double> tail = {});

  [[nodiscard]] std::size_t get_column_count() const { return column_count_; }
  [[nodiscard]] std::size_t length() const { return block_count_ * rows_per_block_ + buffered_row_count_; }

  /// Fills `draws` with the first values of `column`. It is thread-safe, and fastest in column order.
  void read(std::size_t column, std::span<double> draws);

 private:
  void open_spill_file();
  void spill();
  void load_batch(std::size_t column);

  std::size_t column_count_;
  std::size_t rows_per_block_;
  std::filesystem::path path_;  ///< The directory, until the file is created.
  std::vector<double> buffer_;  ///< The rows after the spilled blocks.
  std::size_t buffered_row_count_ = 0;
  std::size_t block_count_ = 0;

  std::mutex mutex_;  ///< Guards the members below during `read`.
  std::fstream file_;
  std::size_t batch_first_ = 0;
  std::size_t batch_width_ = 0;
  std::vector<double> batch_;  ///< Adjacent columns of each block, since single-column reads are slow.
};

using DrawStores = std::vector<std::shared_ptr<DrawStore>>;

/// Returns a store for each chain. They share `memory` equally, and each reserves `row_count` rows.
[[nodiscard]] DrawStores make_draw_stores(int chain_count, std::size_t column_count, std::size_t row_count,
                                          std::size_t memory, const std::filesystem::path& directory);

/// Returns a view of up to `count` columns from `first`, truncated to the current length of the shortest
/// chain. It keeps the stores alive.
[[nodiscard]] DrawTable view_stores(const DrawStores& chains, std::size_t first, std::size_t count);

}  // namespace ppc::storage
