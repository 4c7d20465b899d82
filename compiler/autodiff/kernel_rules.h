// Derivatives of the two linear kernels, as further calls of the same kernels.
#pragma once
#include "compiler/autodiff/partials.h"

namespace ppc {

/// Returns the tangent or adjoint of a buffer, or null if it has none.
using ShadowLookup = std::function<ir::Value(ir::Value)>;

/// Whether a derivative flows through operand `k` of a call of a kernel.
[[nodiscard]] bool kernel_has_partial(const ir::Inst& call, std::size_t k);

void emit_kernel_tangent(ir::Builder& builder, const ir::Inst& call, const PrimalLookup& primal,
                         const ShadowLookup& tangent);

/// `primal` must return the contents that a buffer had before the call.
void emit_kernel_adjoint(ir::Builder& builder, const ir::Inst& call, const PrimalLookup& primal,
                         const ShadowLookup& adjoint);

}  // namespace ppc
