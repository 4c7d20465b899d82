#pragma once
#include "compiler/factors/circuit.h"
#include "compiler/factors/slice.h"
#include "compiler/ir/builder.h"

namespace ppc::factors {

/// Given the index of an argument of a call, a count and their type, returns a function that emits the
/// argument at an offset from that index.
using ArgumentReader =
    std::function<std::function<ir::Value(ir::Value)>(std::size_t first, std::int64_t count, ir::Type type)>;

/// Emits a copy of the subroutine's instructions in `slice`, and stores its results in the Real buffer
/// `results` from `first_result`. A check in it that would reject the point sets a result instead.
void emit_subroutine(ir::Builder& b, const Subroutine& subroutine, const Slice& slice,
                     const ArgumentReader& read_arguments, ir::Value results, ir::Value first_result);

/// Nodes of all types are stored as reals.
[[nodiscard]] ir::Value convert_to_real(ir::Builder& b, ir::Value value);
[[nodiscard]] ir::Value convert_from_real(ir::Builder& b, ir::Value value, ir::Type type);

}  // namespace ppc::factors
