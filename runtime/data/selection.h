// Selects the table columns that fill each variable.
#pragma once

#include "runtime/data/required_variable.h"
#include "runtime/data/table.h"

namespace ppc::data {

/// Returns the names to search for in a header.
[[nodiscard]] std::vector<std::string> get_expected_column_names(const DataSources& sources,
                                                                 std::span<const RequiredVariable> variables);

/// Returns the selections for each of `headers`. A variable takes the columns that `sources` gathers for it,
/// or else those of its name, or else, unless `given` has it, those whose name differs only in case. Adds a
/// diagnostic to `errors` for each invalid option.
[[nodiscard]] std::vector<std::vector<Selection>> select_columns(const DataSources& sources,
                                                                 std::span<const RequiredVariable> variables,
                                                                 std::span<const Header> headers,
                                                                 const Data& given,
                                                                 std::vector<Diagnostic>& errors);

}  // namespace ppc::data
