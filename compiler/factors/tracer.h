// Symbolic execution of a density with its data.
#pragma once
#include "compiler/factors/slice.h"
#include "compiler/factors/tabulator.h"

namespace ppc::factors {

/// One execution of an instruction that adds to the log density, checks a condition or has another effect.
struct Event {
  const ir::Inst* inst = nullptr;
  /// The term, which is zero where the instruction is not reached, or the condition, which is true there.
  Scalar value;
  abi::Status failure = abi::Status::Ok;  ///< What a false condition means. `Ok` for any other event.
  std::vector<Scalar> arguments;          ///< The values in a check's message, or a marker's arguments.
};

/// Executes the slice of `density`, whose parameters are (point, lp, states), and returns its events in
/// order. Both sides of a branch on a parameter are executed and merged. Prints are skipped. Throws
/// `TraceFailure`.
[[nodiscard]] std::vector<Event> trace_density(const ir::Function& density, const Slice& slice,
                                               Domains domains, Circuit& circuit, Tabulator& tabulator);

/// Returns the status with which `inst` fails whenever it is reached, or `Ok`.
[[nodiscard]] abi::Status get_certain_failure(const ir::Inst& inst);

}  // namespace ppc::factors
