// A view of the kernel's arguments. Within the kernel, an error is a thrown `Failure`.
#pragma once
#include <new>
#include <span>
#include <string>

#include "stdlib/kernels/solvers/solve.h"
#include "support/solver_work.h"

namespace ppc::solvers {

struct Failure {
  abi::Status status = abi::Status::Rejected;
  std::string message;  ///< Empty if the callback failed and recorded its own message.
};

[[noreturn]] void reject(std::string message);

/// A non-owning view of contiguous rows.
struct Rows {
  double* data = nullptr;
  std::int64_t count = 0;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t size() const { return count * width; }
  [[nodiscard]] double* operator[](std::int64_t row) const { return data + row * width; }
  /// These copy the values, without their derivatives, to or from an array of `count` elements.
  void get_values(double* values) const;
  void set_values(const double* values) const;
};

/// Returns `count` elements that stay valid until the kernel returns.
template <class T>
[[nodiscard]] std::span<T> allocate(abi::Arena& arena, std::int64_t count) {
  void* memory = arena.allocate(count * ((sizeof(T) + sizeof(double) - 1) / sizeof(double)));
  if (memory == nullptr) throw std::bad_alloc();
  return {static_cast<T*>(memory), static_cast<std::size_t>(count)};
}

inline constexpr std::int64_t kDoublesPerLine = abi::kAlignment / sizeof(double);

/// Returns zeroed rows, padded to a whole cache line.
[[nodiscard]] Rows allocate_rows(abi::Arena& arena, std::int64_t count, std::int64_t width);

class Problem {
 public:
  Problem(abi::Context& context, abi::Slot* arguments, abi::SolverWork& work)
      : context_(context), arguments_(arguments), work_(work) {}

  [[nodiscard]] std::int64_t get_integer(Argument k) const { return arguments_[k].integer; }
  [[nodiscard]] bool get_flag(Argument k) const { return get_integer(k) != 0; }
  [[nodiscard]] double get_real(Argument k) const { return arguments_[k].real; }
  [[nodiscard]] std::span<double> get_reals(Argument k) const {
    return {arguments_[k].span->reals(), static_cast<std::size_t>(arguments_[k].span->size)};
  }
  [[nodiscard]] Method get_method() const { return static_cast<Method>(get_integer(kMethod)); }
  [[nodiscard]] std::int64_t state_count() const { return arguments_[kStart].span->size; }
  [[nodiscard]] abi::Arena& arena() const { return context_.scoped; }

  /// Allocates one row per state, with the width that `form` of the callback needs.
  [[nodiscard]] Rows allocate_state_rows(Argument form) const {
    return allocate_rows(arena(), state_count(), arguments_[form + 1].integer);
  }
  /// Returns the solution at the output time with the 0-based index `time_index`.
  [[nodiscard]] Rows get_solution(std::int64_t time_index = 0) const {
    const std::int64_t width = get_integer(kCoupledWidth);
    return {get_reals(kSolution).data() + time_index * state_count() * width, state_count(), width};
  }

  /// Runs `form` of the callback, unless the caller has cancelled or `SolverWork::limit` is exceeded.
  [[gnu::always_inline]] void evaluate(Argument form, double time, const Rows& input, const Rows& output,
                                       double complement = 0) const {
    if (context_.cancel != nullptr && context_.cancel->load(std::memory_order_relaxed)) {
      throw Failure{abi::Status::Cancelled};
    }
    if (++work_.count > work_.limit) reject_over_work_limit();
    abi::Span in{input.data, input.size()};
    abi::Span out{output.data, output.size()};
    arguments_[kTime].real = time;
    arguments_[kComplement].real = complement;
    arguments_[kInput].span = &in;
    arguments_[kOutput].span = &out;
    // Without the release, the buffers that the callback resizes would accumulate across calls.
    const abi::Arena::Mark mark = context_.growing.mark();
    const abi::Status status = arguments_[form].function(context_, arguments_ + kTime);
    context_.growing.release(mark);
    if (status != abi::Status::Ok) throw Failure{status};
  }

  /// Returns whether the callback succeeded, for a point that the result does not depend on. Cancellation
  /// and the work limit still throw.
  [[nodiscard]] bool try_evaluate(Argument form, double time, const Rows& input, const Rows& output,
                                  double complement) const;

 private:
  [[noreturn]] void reject_over_work_limit() const;

  abi::Context& context_;
  abi::Slot* arguments_;
  abi::SolverWork& work_;
};

/// The Jacobian of the callback with respect to the state.
class StateJacobian {
 public:
  explicit StateJacobian(const Problem& problem);
  /// Fills the square `matrix` in column-major order.
  void evaluate(double time, const double* state, double* matrix) const;

 private:
  const Problem& problem_;
  Rows input_;
  Rows output_;
};

}  // namespace ppc::solvers
