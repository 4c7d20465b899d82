// The columns of Stan CSV: `a.2.1` for an element and `t:2` for a field, with the first index fastest.
#pragma once
#include "compiler/lower/storage.h"
#include "ppc/model.h"

namespace ppc::model {

/// Assigns columns to the output variables. Throws `Error` if there are too many.
[[nodiscard]] std::vector<OutputVariable> lay_out_variables(const ast::Program& program,
                                                            const lower::Storage& storage);
[[nodiscard]] std::size_t count_columns(std::span<const OutputVariable> variables, Block last);

[[nodiscard]] std::vector<std::string> get_column_names(const ast::Program& program,
                                                        const lower::Storage& storage);
[[nodiscard]] std::vector<std::string> get_coordinate_names(const ast::Program& program,
                                                            const lower::Storage& storage, NameOrder order);

/// Returns the elements of `array` in the draw `columns`.
[[nodiscard]] DataValue gather_array(const OutputArray& array, std::span<const double> columns);

}  // namespace ppc::model
