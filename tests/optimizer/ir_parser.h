#pragma once
#include <string_view>

#include "compiler/ir/ir.h"

namespace ppc::test {

/// Parses one function in the format of `ir::to_string`, with any names for its values. Lines such as
/// `data0: real = 1.5 2.0` before it define bound globals. Calls and vector widths are not supported, and the
/// builder folds what it can. Throws `std::invalid_argument` on an undefined name.
[[nodiscard]] ir::Module parse_ir(std::string_view text);

}  // namespace ppc::test
