// The cost model: approximate running times, for choosing between forms of the same computation.
#pragma once
#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Returns the reciprocal throughput of the scalar instruction, excluding its nested blocks.
[[nodiscard]] double estimate_cycles(const Inst& inst);

/// Returns the cycles for a whole block, counting both branches of each `If`.
[[nodiscard]] double estimate_cycles(const Block& block);

/// Returns the midpoint of the range of the loop's count, or a default if that is unbounded.
[[nodiscard]] double estimate_trip_count(const Inst& loop);

/// Whether the instruction calls a maths function that has a SIMD algorithm, and may use it.
[[nodiscard]] bool has_vector_form(const Inst& inst);

}  // namespace ppc::ir
