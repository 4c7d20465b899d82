#pragma once
#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <future>

#include "interfaces/python/native/gil.h"
#include "ppc/error.h"

/// Python handles a signal only when its main thread runs Python code. These functions run ppc without the
/// GIL, and translate SIGINT to ppc's cancellation flag.
namespace ppc::python {

namespace nb = nanobind;
using CancelFlag = std::atomic<bool>;

/// The cancellation flag in every model's options, for binding data and compiling. All threads share it, so
/// work that it cancels on threads other than the main one is retried.
inline CancelFlag shared_cancel_flag = false;

/// Records Python's main thread, now and after any fork.
void find_main_thread();

/// During its lifetime on the main thread, SIGINT calls the previous handler and sets `flag`.
class InterruptScope {
 public:
  explicit InterruptScope(CancelFlag& flag);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  CancelFlag* flag_ = nullptr;  ///< Null outside the main thread.
  InterruptScope* outer_ = nullptr;

  static void handle(int signal, siginfo_t* info, void* context);
};

/// Runs Python's handlers of pending signals, and throws what they raise.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Runs `work`, which is usually short and polls `flag`, on this thread without the GIL. Retries if Python's
/// signal handler raises nothing.
auto run_interruptibly(CancelFlag& flag, const auto& work) {
  while (true) {
    try {
      const InterruptScope scope(flag);
      const GilRelease release_gil;
      return work();
    } catch (const Cancelled&) {
      check_signals();
    } catch (const Error&) {
      check_signals();  // A host function may have failed because it was interrupted.
      throw;
    }
  }
}

/// Runs long `work` on another thread, while this one handles signals and calls `tick`. If either throws, it
/// sets `flag`, waits for the work, passes its result to `on_partial_result`, and rethrows.
auto run_in_worker_thread(CancelFlag& flag, const auto& work, const auto& tick,
                          const auto& on_partial_result) {
  auto result = std::async(std::launch::async, [&] {
    while (true) {
      try {
        return work();
      } catch (const Cancelled&) {
        if (flag) throw;
      }
    }
  });
  const auto is_done = [&] {
    const GilRelease release_gil;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!is_done()) {
      check_signals();
      tick();
    }
  } catch (const nb::python_error&) {
    flag = true;
    while (!is_done()) {
    }
    try {
      on_partial_result(result.get());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the reason to stop comes first.
    }
    throw;
  }
  return result.get();
}

auto run_in_worker_thread(CancelFlag& flag, const auto& work) {
  return run_in_worker_thread(flag, work, [] {}, [](const auto&) {});
}

}  // namespace ppc::python
