#include "support/parallel.h"

#include <doctest/doctest.h>
#include <sched.h>

#include <thread>

namespace ppc {
namespace {

TEST_CASE("the default number of threads obeys the affinity") {
  int count = 0;
  std::jthread([&] {  // The affinity ends with this thread.
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) count = resolve_thread_count(0);
  })
      .join();
  CHECK(count == 1);
  CHECK(resolve_thread_count(5) == 5);
}

}  // namespace
}  // namespace ppc
