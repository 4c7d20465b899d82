#pragma once
#include "ppc/data.h"
#include "runtime/data/required_variable.h"

namespace ppc::data {

/// Reads and merges `sources`. A variable with conflicting values gets an error message. Throws one `Error`
/// for all the files that cannot be parsed and all the invalid options.
[[nodiscard]] Data read_sources(const DataSources& sources, std::span<const RequiredVariable> variables);

}  // namespace ppc::data
