#pragma once
#include <vector>

#include "compiler/ir/ir.h"

namespace ppc {

/// Adds the forward-mode derivative of `function` to the module, and returns its index. It takes the original
/// parameters, then one tangent for each in `differentiated`, in that order: inputs and outputs alike, all
/// Real buffers. Callees are differentiated as needed.
[[nodiscard]] int differentiate_forward(ir::Module& module, int function,
                                        const std::vector<int>& differentiated);

}  // namespace ppc
