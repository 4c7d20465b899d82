// The C++ functions that the library declares with `@primitive` and `@kernel`.
#pragma once
#include <string_view>

#include "support/kernel.h"

namespace ppc::abi {

/// Both return null for an unknown name.
[[nodiscard]] const Primitive* find_primitive(std::string_view name);
[[nodiscard]] const Kernel* find_kernel(std::string_view name);

}  // namespace ppc::abi
