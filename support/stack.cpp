#include "support/stack.h"

#include <pthread.h>

#include <algorithm>
#include <bit>

#include "ppc/error.h"

namespace ppc::abi {
namespace {

/// A cap, so that all threads with the default 8 MB stack fail at the same recursion depth.
constexpr std::int64_t kMaxStackBytes = std::int64_t{6} << 20U;
constexpr std::int64_t kBytesForKernels = std::int64_t{192} << 10U;

std::int64_t get_stack_low_address() {
  void* low_address = nullptr;
  std::size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low_address, &size);
    pthread_attr_destroy(&attributes);
  }
  return std::bit_cast<std::int64_t>(low_address);
}

}  // namespace

StackBudget get_stack_budget() {
  thread_local const std::int64_t low_address = get_stack_low_address();
  const auto frame_address = std::bit_cast<std::int64_t>(__builtin_frame_address(0));
  // The frame is outside the thread's stack in a coroutine, whose stack size is unknown.
  const std::int64_t bytes = frame_address < low_address
                                 ? kMaxStackBytes
                                 : std::min(frame_address - low_address - kBytesForKernels, kMaxStackBytes);
  return {bytes, frame_address - bytes};
}

void run_on_new_stack(std::size_t bytes, std::function<void()> work) {
  const auto start = [](void* job) -> void* {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, start, &work);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw Error(DiagnosticCode::Limit, "there is not enough memory for a thread to compile on");
  pthread_join(thread, nullptr);
}

}  // namespace ppc::abi
