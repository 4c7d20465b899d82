#include "runtime/storage/draw_store.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/read_text.h"
#include "support/write_file.h"

namespace ppc::storage {
namespace {

/// A batch holds at least one column, and otherwise at most the memory of a block divided by this.
constexpr std::size_t kBatchesPerBlock = 4;

/// The number of values that `spill` transposes and writes at a time. They fit in the level 2 cache.
constexpr std::size_t kTileSize = std::size_t{1} << 15U;

std::streamsize count_bytes(std::size_t doubles) {
  return static_cast<std::streamsize>(doubles * sizeof(double));
}

}  // namespace

DrawStore::DrawStore(std::size_t column_count, std::size_t memory, std::filesystem::path directory)
    : column_count_(column_count),
      rows_per_block_(
          std::max<std::size_t>(memory / sizeof(double) / std::max<std::size_t>(column_count, 1), 1)),
      path_(std::move(directory)) {}

void DrawStore::reserve(std::size_t row_count) {
  constexpr std::size_t kMaxReservedCount = 1U << 25U;  // It matters only if the memory is unlimited.
  buffer_.reserve(std::min(std::min(row_count, rows_per_block_) * column_count_, kMaxReservedCount));
}

void DrawStore::append(std::span<const double> head, std::span<const double> tail) {
  if (buffered_row_count_ == rows_per_block_ && column_count_ > 0) spill();
  buffer_.append_range(head);
  buffer_.append_range(tail);
  ++buffered_row_count_;
}

void DrawStore::open_spill_file() {
  if (path_.empty()) path_ = std::filesystem::temp_directory_path();
  std::string name = path_ / ".ppc-draws-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) throw_write_error(name);
  path_ = name;
  file_.open(path_, std::ios::binary | std::ios::in | std::ios::out);
  close(descriptor);
  std::filesystem::remove(path_);
}

void DrawStore::spill() {
  if (!file_.is_open()) open_spill_file();
  file_.seekp(0, std::ios::end);
  const std::size_t tile_width = std::max<std::size_t>(kTileSize / rows_per_block_, 1);
  std::vector<double> tile(tile_width * rows_per_block_);
  for (std::size_t first = 0; first < column_count_; first += tile_width) {
    const std::size_t width = std::min(tile_width, column_count_ - first);
    for (std::size_t row = 0; row < rows_per_block_; ++row) {
      const double* const values = &buffer_[row * column_count_ + first];
      for (std::size_t column = 0; column < width; ++column)
        tile[column * rows_per_block_ + row] = values[column];
    }
    file_.write(reinterpret_cast<const char*>(tile.data()), count_bytes(width * rows_per_block_));
  }
  if (!file_.flush()) throw_write_error(path_);
  ++block_count_;
  buffer_.clear();
  buffered_row_count_ = 0;
  batch_width_ = 0;
}

void DrawStore::load_batch(std::size_t column) {
  const std::size_t max_width = std::max<std::size_t>(column_count_ / (kBatchesPerBlock * block_count_), 1);
  batch_first_ = column - column % max_width;
  batch_width_ = 0;
  const std::size_t width = std::min(max_width, column_count_ - batch_first_);
  const std::size_t values_per_block = width * rows_per_block_;
  batch_.resize(block_count_ * values_per_block);
  for (std::size_t block = 0; block < block_count_; ++block) {
    file_.seekg(count_bytes((block * column_count_ + batch_first_) * rows_per_block_));
    if (!file_.read(reinterpret_cast<char*>(&batch_[block * values_per_block]),
                    count_bytes(values_per_block)))
      throw_read_error(path_, errno);
  }
  batch_width_ = width;
}

void DrawStore::read(std::size_t column, std::span<double> draws) {
  const std::size_t spilled = std::min(draws.size(), block_count_ * rows_per_block_);
  for (std::size_t row = spilled; row < draws.size(); ++row)
    draws[row] = buffer_[(row - spilled) * column_count_ + column];
  if (spilled == 0) return;
  const std::scoped_lock lock(mutex_);
  if (column < batch_first_ || column >= batch_first_ + batch_width_) load_batch(column);
  for (std::size_t row = 0; row < spilled; row += rows_per_block_) {
    std::copy_n(&batch_[row * batch_width_ + (column - batch_first_) * rows_per_block_],
                std::min(rows_per_block_, spilled - row), &draws[row]);
  }
}

DrawStores make_draw_stores(int chain_count, std::size_t column_count, std::size_t row_count,
                            std::size_t memory, const std::filesystem::path& directory) {
  DrawStores stores(chain_count);
  for (std::shared_ptr<DrawStore>& store : stores) {
    store = std::make_shared<DrawStore>(column_count, memory / chain_count, directory);
    store->reserve(row_count);
  }
  return stores;
}

DrawTable view_stores(const DrawStores& chains, std::size_t first, std::size_t count) {
  const std::size_t length = std::ranges::min(chains, {}, &DrawStore::length)->length();
  count = std::min(count, chains.front()->get_column_count() - first);
  return {count, chains.size(), length, [=](std::size_t column, std::size_t chain, std::span<double> draws) {
            chains[chain]->read(first + column, draws);
          }};
}

}  // namespace ppc::storage
