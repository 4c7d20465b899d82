#include "support/parallel.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "ppc/error.h"

namespace ppc {

int resolve_thread_count(int threads) {
  if (threads < 0)
    throw Error(DiagnosticCode::Argument,
                fmt::format("the number of threads must not be negative, but is {}", threads));
  if (threads > 0) return threads;
  cpu_set_t affinity;
  return sched_getaffinity(0, sizeof(affinity), &affinity) == 0 ? CPU_COUNT(&affinity) : 1;
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next_index = 0;
  std::vector<std::exception_ptr> failures(count);
  const auto run_tasks = [&] {
    for (std::size_t i = next_index++; i < count; i = next_index++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next_index = count;
      }
    }
  };
  {
    const std::size_t worker_count = std::min(static_cast<std::size_t>(resolve_thread_count(threads)), count);
    std::vector<std::jthread> workers;
    while (workers.size() + 1 < worker_count) workers.emplace_back(run_tasks);
    run_tasks();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace ppc
