#pragma once
#include <cstddef>
#include <functional>

namespace ppc {

/// Returns `threads`, or the number of CPUs in the process's affinity mask if it is 0. Throws `Error` if it
/// is negative.
[[nodiscard]] int resolve_thread_count(int threads);

/// Runs `task(0)` to `task(count - 1)` on up to `threads` threads, including the caller's; 0 means one per
/// CPU. After a task throws, no more tasks start, and the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

}  // namespace ppc
