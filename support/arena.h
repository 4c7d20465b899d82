#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/memory.h"

namespace ppc::abi {

/// A stack allocator that retains its chunks, so that a repeated call allocates nothing.
class Arena {
 public:
  using Mark = std::uint64_t;

  /// Returns memory for `count` eight-byte elements, or null if allocation fails.
  [[nodiscard]] void* allocate(std::int64_t count);
  [[nodiscard]] Mark mark() const { return (chunk_index_ << kOffsetBits) | used_bytes_; }
  /// Frees everything allocated since `mark`; 0 frees all.
  void release(Mark mark) {
    chunk_index_ = mark >> kOffsetBits;
    used_bytes_ = mark & ((Mark{1} << kOffsetBits) - 1);
  }

 private:
  /// Advances to the next chunk, and replaces it if it is smaller than `bytes`. Returns false if allocation
  /// fails.
  bool advance_chunk(std::size_t bytes);
  static constexpr unsigned kOffsetBits = 48;
  struct Chunk {
    AlignedMemory memory;
    std::size_t bytes = 0;
  };
  std::vector<Chunk> chunks_;
  std::size_t chunk_index_ = 0;
  std::size_t used_bytes_ = 0;
};

}  // namespace ppc::abi
