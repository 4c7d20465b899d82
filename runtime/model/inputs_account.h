#pragma once
#include "runtime/model/inputs_sizes.h"

namespace ppc::model {

/// Formats the source of each input, and the unused variables and columns, for valid data. Empty if there are
/// none.
[[nodiscard]] std::string format_account(std::span<const DeclaredInput> inputs, const Data& data,
                                         const DeducedSizes& deduced);

/// Returns the variables and columns of `data` that no input uses, grouped by source.
[[nodiscard]] std::map<std::string, std::vector<std::string>> find_unused_names(
    std::span<const DeclaredInput> inputs, const Data& data);

}  // namespace ppc::model
