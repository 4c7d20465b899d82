#include "support/fork_guard.h"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace ppc::model {
namespace {

std::mutex fork_mutex;  ///< Held across `fork`, so that no guard is constructed while it waits for the
                        ///< existing ones.
std::atomic<int> guard_count = 0;

void before_fork() {
  fork_mutex.lock();
  while (guard_count > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void after_fork() { fork_mutex.unlock(); }

[[maybe_unused]] const int registered = pthread_atfork(before_fork, after_fork, after_fork);

}  // namespace

ForkGuard::ForkGuard() {
  const std::scoped_lock lock(fork_mutex);
  ++guard_count;
}

ForkGuard::~ForkGuard() { --guard_count; }

}  // namespace ppc::model
