// The allocator for all of a model's containers.
#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>

namespace ppc::abi {

/// Buffers are aligned to a cache line, and are padded to a multiple of one.
inline constexpr std::size_t kAlignment = 64;

/// The maximum number of elements in a buffer.
inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 30U;

[[nodiscard]] constexpr std::size_t round_up_to_line(std::size_t bytes) {
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

/// Returns whether this build maps each buffer separately, between two inaccessible guard pages.
[[nodiscard]] bool has_guard_pages();

struct FreeAligned {
  std::size_t bytes = 0;
  void operator()(std::byte* memory) const;
};
using AlignedMemory = std::unique_ptr<std::byte, FreeAligned>;

/// Returns null if the system allocator fails, or if the total allocated would exceed `get_memory_budget()`.
[[nodiscard]] AlignedMemory allocate_aligned(std::size_t bytes);

}  // namespace ppc::abi
