#pragma once
#include <cstdint>
#include <functional>
#include <future>

namespace ppc::abi {

/// The stack space that every thread is assumed to have.
inline constexpr std::int64_t kMinStackBytes = std::int64_t{64} << 10U;

/// The part of this thread's stack that generated code may use: below the caller, less a reserve for kernels.
struct StackBudget {
  std::int64_t bytes;
  std::int64_t limit;  ///< The lowest usable address.
};

[[nodiscard]] StackBudget get_stack_budget();

/// Runs `work`, which must not throw, on a new thread with a stack of `bytes`, and joins it.
void run_on_new_stack(std::size_t bytes, std::function<void()> work);

/// Like `run_on_new_stack`, but returns the result of `work` or rethrows its exception.
template <class Work>
auto call_on_new_stack(std::size_t bytes, const Work& work) {
  std::packaged_task<decltype(work())()> task(std::cref(work));
  run_on_new_stack(bytes, std::ref(task));
  return task.get_future().get();
}

}  // namespace ppc::abi
