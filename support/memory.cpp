#include "support/memory.h"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cstdlib>

#include "support/memory_budget.h"

namespace ppc::abi {
namespace {

constexpr bool kGuardPages = PPC_GUARD_PAGES;
constexpr std::size_t kPageBytes = 4096;

std::atomic<std::size_t> bytes_in_use;

std::size_t round_up_to_page(std::size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes; }

/// Successive buffers are placed against the lower or the upper guard page, so that overruns at both ends are
/// detected.
std::byte* map_with_guard_pages(std::size_t bytes) {
  static std::atomic<unsigned> allocation_count;
  const std::size_t usable_bytes = round_up_to_page(bytes);
  void* mapping = mmap(nullptr, usable_bytes + 2 * kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* first = static_cast<std::byte*>(mapping) + kPageBytes;
  if (mprotect(first, usable_bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, usable_bytes + 2 * kPageBytes);
    return nullptr;
  }
  return std::popcount(++allocation_count) % 2 == 0 ? first : first + usable_bytes - bytes;
}

void unmap_with_guard_pages(std::byte* memory, std::size_t bytes) {
  munmap(memory - std::bit_cast<std::uintptr_t>(memory) % kPageBytes - kPageBytes,
         round_up_to_page(bytes) + 2 * kPageBytes);
}

}  // namespace

bool has_guard_pages() { return kGuardPages; }

void FreeAligned::operator()(std::byte* memory) const {
  kGuardPages ? unmap_with_guard_pages(memory, bytes) : std::free(memory);
  bytes_in_use -= bytes;
}

AlignedMemory allocate_aligned(std::size_t bytes) {
  bytes = round_up_to_line(kGuardPages ? bytes : bytes + 1);
  void* memory = nullptr;
  if (bytes_in_use.fetch_add(bytes) + bytes <= get_memory_budget())
    memory = kGuardPages ? map_with_guard_pages(bytes) : std::aligned_alloc(kAlignment, bytes);
  if (memory == nullptr) bytes_in_use -= bytes;
  return {static_cast<std::byte*>(memory), {bytes}};
}

}  // namespace ppc::abi
