#pragma once
#include <functional>
#include <string_view>
#include <vector>

#include "compiler/ir/builder.h"

namespace ppc {

/// Returns the index of a function derived from `function`, which `build` creates on the first request. The
/// index is reserved before `build` runs, so a recursive function may request its own variant.
[[nodiscard]] int get_or_create_variant(ir::Module& module, int function, std::string_view kind,
                                        const std::vector<int>& differentiated,
                                        const std::function<ir::Function()>& build);

/// Calls a derivative of a function, which takes the original arguments and then writes to `shadows`.
void call_derivative(ir::Builder& builder, const ir::Inst& call, int derivative,
                     std::vector<ir::Value> arguments, const std::vector<ir::Value>& shadows);

}  // namespace ppc
