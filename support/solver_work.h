// Counting and limiting the work of solvers.
#pragma once
#include <cstdint>
#include <limits>
#include <utility>

namespace ppc::abi {

/// Counts the callback evaluations of each outermost solver call, including those of nested solvers. The unit
/// is one call and not the whole evaluation, so that no count depends on how loops are split among threads.
struct SolverWork {
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();  ///< A call over it rejects the point.
  std::int64_t count = 0;                                         ///< The count of the running call.
  std::int64_t max_count = 0;                                     ///< The maximum over the completed calls.
  int depth = 0;  ///< The number of nested calls that are running.
};

/// Makes the solvers on this thread count into `work`, for the lifetime of the scope.
class SolverWorkScope {
 public:
  explicit SolverWorkScope(SolverWork& work) : outer_(std::exchange(current_, &work)) {}
  SolverWorkScope(const SolverWorkScope&) = delete;
  SolverWorkScope& operator=(const SolverWorkScope&) = delete;
  ~SolverWorkScope() { current_ = outer_; }

  /// Returns null outside any scope.
  [[nodiscard]] static SolverWork* get_current() { return current_; }

 private:
  static inline constinit thread_local SolverWork* current_ = nullptr;
  SolverWork* outer_;
};

}  // namespace ppc::abi
