// The calling convention between generated code and C++.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "support/arena.h"

namespace ppc {
class Rng;
}

namespace ppc::abi {

enum class Status : std::int32_t {
  Ok,
  Rejected,  ///< A domain error or `reject`, which invalidates only the current point.
  Fatal,     ///< An out-of-range index, a size mismatch or `fatal_error`.
  Cancelled,
};

/// A flat buffer of `size` doubles or 64-bit integers.
struct Span {
  void* data = nullptr;
  std::int64_t size = 0;

  [[nodiscard]] double* reals() const { return static_cast<double*>(data); }
  [[nodiscard]] std::int64_t* integers() const { return static_cast<std::int64_t*>(data); }
};

struct Context;
class ThreadPool;
union Slot;

/// The signature of every kernel and every generated function. A kernel that returns a scalar writes it to
/// `arguments[0]`. It must not throw.
using Entry = Status (*)(Context& context, Slot* arguments);

union Slot {
  double real;
  std::int64_t integer;
  Span* span;
  Entry function;
};

inline constexpr int kMaxFailureValues = 16;
inline constexpr std::int64_t kNoSite = -1;

/// The part of the context that generated code reads and writes directly.
struct Registers {
  Span* const* globals = nullptr;
  const std::atomic<bool>* cancel = nullptr;
  std::int64_t stack_limit = 0;        ///< The lowest usable stack address. Set only if the code makes calls.
  std::int64_t largest_frame = 0;      ///< The size in bytes of the module's largest stack frame.
  std::int64_t failed_site = kNoSite;  ///< The innermost check or call that failed.
  std::array<Slot, kMaxFailureValues> failure_values{};  ///< That check's operands, after its condition.
};

/// The per-thread state of generated code.
struct Context : Registers {
  Arena scoped;   ///< Buffers of a fixed size, released when their block ends.
  Arena growing;  ///< Resizable buffers, released at the end of a call that returns none of them.
  Rng* rng = nullptr;
  ThreadPool* thread_pool = nullptr;  ///< Null for single-threaded evaluation.
  std::string message;                ///< The line being printed, or a kernel's error message.
  const std::function<void(std::string_view)>* print = nullptr;  ///< Null while printing is muted.
  void* host = nullptr;  ///< User data for the host's own kernels, such as the one that reads data.
};

}  // namespace ppc::abi
