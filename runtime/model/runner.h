#pragma once
#include <array>
#include <optional>

#include "compiler/lower/host.h"
#include "ppc/model.h"
#include "ppc/random.h"
#include "runtime/model/compiled_function.h"
#include "support/solver_work.h"

namespace ppc::model {

/// The scratch memory and context with which one thread runs compiled functions.
class Runner {
 public:
  enum class Output { Printed, Muted };

  /// `options` must outlive this object.
  explicit Runner(const ModelOptions& options);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Each of `buffers` is a span of reals or of integers. Throws `Cancelled` rather than return that status.
  template <class... Buffers>
  abi::Status run(const CompiledFunction& function, Output output, Buffers... buffers) {
    return throw_if_cancelled(run_speculatively(function, output, buffers...));
  }

  /// Like `run`, but returns `Status::Cancelled`, which may also mean that a speculation of `function`
  /// failed.
  template <class... Buffers>
  abi::Status run_speculatively(const CompiledFunction& function, Output output, Buffers... buffers) {
    std::array<abi::Span, sizeof...(Buffers)> spans{
        abi::Span{const_cast<void*>(static_cast<const void*>(buffers.data())), std::ssize(buffers)}...};
    std::array<abi::Slot, sizeof...(Buffers) + 1> slots{};
    for (std::size_t k = 0; k < spans.size(); ++k) slots[k].span = &spans[k];
    return call_entry(function, output, slots.data());
  }

  abi::Status run_with_slots(const CompiledFunction& function, Output output, abi::Slot* slots) {
    return throw_if_cancelled(call_entry(function, output, slots));
  }

  /// Calls `attempt(optimize, output)` with `rng`, which may be null. Optimised code cannot report the cause
  /// of a failure, so unoptimised code then repeats the attempt, with the same random numbers and with
  /// printing muted.
  abi::Status run_with_replay(bool optimize, Rng* rng, const auto& attempt) {
    context.rng = rng;
    if (!optimize) return attempt(false, Output::Printed);
    const std::optional<Rng> before = rng != nullptr ? std::optional(*rng) : std::nullopt;
    if (attempt(true, Output::Printed) == abi::Status::Ok) return abi::Status::Ok;
    if (before) *rng = *before;
    return attempt(false, Output::Muted);
  }

  /// Returns the diagnostic for the last run, which must have failed.
  [[nodiscard]] Diagnostic describe_failure() const { return lower::describe_failure(*host.sites, context); }

  /// Returns `RejectionDetails::violation` for the last run, which must have failed.
  [[nodiscard]] double get_violation() const;

  abi::Context context;
  lower::Host host;
  /// If present, the limit for each run and the counts of the last.
  std::optional<abi::SolverWork> solver_work;

 private:
  abi::Status call_entry(const CompiledFunction& function, Output output, abi::Slot* slots) {
    host.sites = &function.sites;
    context.print = output == Output::Printed ? print_ : nullptr;
    return solver_work ? run_counting(function, slots) : function.code.run(context, slots);
  }

  static abi::Status throw_if_cancelled(abi::Status status) {
    if (status == abi::Status::Cancelled) throw_cancelled();
    return status;
  }

  abi::Status run_counting(const CompiledFunction& function, abi::Slot* slots);
  [[noreturn]] static void throw_cancelled();

  const TextSink* print_;
};

}  // namespace ppc::model
