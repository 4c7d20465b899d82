// An allocation failure must not terminate the process. Sanitizers have their own allocators, which abort.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "ppc/model.h"
#include "stdlib/kernels/call_primitive.h"
#include "stdlib/kernels/linear_algebra/dense.h"
#include "stdlib/kernels/solvers/rows_vector.h"

namespace ppc::test {
namespace {

/// Makes every allocation fail for its lifetime.
class ScopedOutOfMemory {
 public:
  ScopedOutOfMemory() {
    getrlimit(RLIMIT_DATA, &limit_);
    const rlimit none{1, limit_.rlim_max};
    setrlimit(RLIMIT_DATA, &none);
    for (std::size_t bytes = 1U << 20U; bytes >= sizeof(void*);
         bytes = bytes > 1024 ? bytes / 2 : bytes - 8) {
      while (auto* block = static_cast<void**>(std::malloc(bytes))) *block = std::exchange(blocks_, block);
    }
  }
  ~ScopedOutOfMemory() {
    setrlimit(RLIMIT_DATA, &limit_);
    while (blocks_ != nullptr) std::free(std::exchange(blocks_, *static_cast<void**>(blocks_)));
  }

 private:
  rlimit limit_{};
  void* blocks_ = nullptr;  ///< A linked list of the blocks that exhaust the heap.
};

TEST_CASE("large products and triangular solves need no memory") {
  constexpr std::int64_t kSize = 300;
  std::vector<double> ones(kSize * kSize, 1.0);
  std::vector<double> result(kSize * kSize);
  const linear_algebra::View a{ones.data(), kSize, kSize, kSize};
  const linear_algebra::View c{result.data(), kSize, kSize, kSize};
  {
    const ScopedOutOfMemory out_of_memory;
    linear_algebra::dense_operations().multiply_add(c, a, a, false, false);
    linear_algebra::dense_operations().solve_lower(c, a, false);
  }
  // The first row keeps the product, and the others become differences of equal numbers.
  CHECK(std::ranges::count(result, kSize) == kSize);
  CHECK(std::ranges::count(result, 0) == kSize * (kSize - 1));
}

TEST_CASE("a primitive that integrates needs no memory") {
  const abi::Primitive& tail = *abi::find_primitive("log_von_mises_tail");
  const std::array arguments{0.3, 1.0, 2.0, 0.0};
  const auto call = [&] { return abi::call_primitive(tail.address, tail.arity, arguments.data(), 1); };
  const double without_memory = (ScopedOutOfMemory(), call());
  CHECK(without_memory == call());
}

TEST_CASE("SUNDIALS's clones of a vector need no more memory") {
  abi::Arena arena;
  N_Vector vector = solvers::make_vector(solvers::allocate_rows(arena, 1001, 7), arena, nullptr);
  std::array<N_Vector, solvers::kMaxCloneCount> clones{};
  {
    const ScopedOutOfMemory out_of_memory;
    for (N_Vector& clone : clones) clone = N_VClone(vector);
  }
  for (N_Vector clone : clones) CHECK(solvers::get_rows(clone).size() == 7007);
}

TEST_CASE("LLVM throws wherever it runs out of memory, and works afterwards") {
  constexpr std::size_t kBlockBytes = 20'000;
  const Program program = Program::from_source("transformed data { print(sin(uniform_rng(0, 1))); }");
  CHECK_NOTHROW(Model(program, {}));
  for (std::size_t blocks = 0; blocks < 60; blocks += 3) {
    std::vector<std::string> reserve(blocks, std::string(kBlockBytes, ' '));
    const auto compile = [&] {
      const ScopedOutOfMemory out_of_memory;
      reserve.clear();
      return Model(program, {});
    };
    CHECK_THROWS_AS(compile(), std::exception);
  }
  CHECK_NOTHROW(Model(program, {}));
}

}  // namespace
}  // namespace ppc::test
#endif
