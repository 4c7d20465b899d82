#include "support/arena.h"

#include <algorithm>

namespace ppc::abi {

void* Arena::allocate(std::int64_t count) {
  if (count < 0 || count > kMaxElements) return nullptr;
  const std::size_t bytes = round_up_to_line(count * sizeof(double));
  if (chunk_index_ >= chunks_.size() || used_bytes_ + bytes > chunks_[chunk_index_].bytes ||
      !chunks_[chunk_index_].memory || has_guard_pages()) {
    if (!advance_chunk(bytes)) return nullptr;
  }
  void* start = chunks_[chunk_index_].memory.get() + used_bytes_;
  used_bytes_ += bytes;
  return start;
}

bool Arena::advance_chunk(std::size_t bytes) {
  constexpr std::size_t kFirstChunkBytes = std::size_t{64} << 10U;
  constexpr std::size_t kMaxSlackBytes = std::size_t{64} << 20U;
  const std::size_t next = chunks_.empty() ? 0 : chunk_index_ + 1;
  if (next == chunks_.size()) chunks_.emplace_back();
  Chunk& chunk = chunks_[next];
  if (!chunk.memory || chunk.bytes < bytes || has_guard_pages()) {
    const std::size_t doubled_bytes =
        next == 0 ? kFirstChunkBytes : 2 * std::max(chunk.bytes, chunks_[chunk_index_].bytes);
    const std::size_t size =
        has_guard_pages() ? bytes : std::clamp(doubled_bytes, bytes, bytes + kMaxSlackBytes);
    chunk = {};  // Free the old chunk first, to lower the peak memory.
    chunk.memory = allocate_aligned(size);
    if (!chunk.memory) return false;
    chunk.bytes = size;
  }
  chunk_index_ = next;
  used_bytes_ = 0;
  return true;
}

}  // namespace ppc::abi
