// Ownership of SUNDIALS objects, and a guard that keeps exceptions out of its C frames.
#pragma once
#include <sundials/sundials_context.h>

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>

namespace ppc::solvers {

/// `kFree` takes either the pointer or its address.
template <auto kFree, class T>
[[nodiscard]] auto make_owner(T* object) {
  if (object == nullptr) throw std::bad_alloc();
  const auto release = [](T* owned) {
    if constexpr (std::is_invocable_v<decltype(kFree), T*>) {
      kFree(owned);
    } else {
      kFree(&owned);
    }
  };
  return std::unique_ptr<T, decltype(release)>(object, release);
}

[[nodiscard]] inline auto make_sundials_context() {
  SUNContext context = nullptr;
  SUNContext_Create(nullptr, &context);
  return make_owner<SUNContext_Free>(context);
}

/// Checks the flag of a setup call, which can fail only by running out of memory.
inline void check_setup_flag(int flag) {
  if (flag < 0) throw std::runtime_error("the solver could not be set up");
}

/// An error handler that discards the message, since the solver's return flag has the same information.
inline void ignore_error_message(int /*code*/, const char* /*module*/, const char* /*function*/,
                                 char* /*message*/, void* /*data*/) {}

/// Stores an exception from a callback until SUNDIALS has returned.
class ExceptionGuard {
 public:
  /// Returns 0, or the flag that stops the solver if `work` throws.
  int run(const auto& work) noexcept {
    try {
      work();
      return 0;
    } catch (...) {
      caught_ = std::current_exception();
      return -1;
    }
  }

  void rethrow() const {
    if (caught_) std::rethrow_exception(caught_);
  }

 private:
  std::exception_ptr caught_;
};

}  // namespace ppc::solvers
