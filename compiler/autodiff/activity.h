#pragma once
#include <vector>

#include "compiler/ir/walk.h"

namespace ppc {

/// Returns the values and buffers that carry a derivative: they depend on one of `roots` and affect one of
/// them. The result includes the roots, which are Real buffer parameters, and each Call that propagates a
/// derivative.
[[nodiscard]] ir::InstSet find_active(const ir::Function& function, const std::vector<ir::Value>& roots);

/// Returns the values and buffers whose derivative with respect to `roots` may be nonzero.
[[nodiscard]] ir::InstSet find_varied(const ir::Function& function, const std::vector<ir::Value>& roots);

/// Whether a primitive, which has no derivative, lies on a path between the roots.
[[nodiscard]] bool crosses_primitive(const ir::Function& function, const std::vector<ir::Value>& roots);

/// Returns the indices of the active operands of `call`.
[[nodiscard]] std::vector<int> find_active_operands(const ir::Inst& call, const ir::InstSet& active);

}  // namespace ppc
