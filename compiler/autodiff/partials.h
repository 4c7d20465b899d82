// The one table of scalar derivatives. A scalar partial is its own transpose, so both modes use it as it is.
#pragma once
#include <functional>

#include "compiler/ir/builder.h"

namespace ppc {

/// Maps a primal value to an equal one that is in scope where the derivative is being emitted.
using PrimalLookup = std::function<ir::Value(ir::Value)>;

/// Whether a derivative flows from operand `k` of a pure instruction to its result.
[[nodiscard]] bool has_partial(const ir::Inst& inst, std::size_t k);

/// Returns `seed` times the partial derivative of `inst` with respect to operand `k`. A zero seed always
/// gives zero.
[[nodiscard]] ir::Value multiply_by_partial(ir::Builder& builder, ir::Inst& inst, std::size_t k,
                                            ir::Value seed, const PrimalLookup& primal);

}  // namespace ppc
