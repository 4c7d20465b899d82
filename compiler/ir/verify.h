#pragma once
#include <string_view>

#include "compiler/ir/ir.h"

namespace ppc::ir {

/// Throws `std::logic_error`, naming `stage`, unless every operand is in scope and of the right type.
void verify(const Function& function, std::string_view stage);

}  // namespace ppc::ir
