#pragma once
#include <optional>
#include <span>

#include "ppc/data.h"
#include "runtime/data/header.h"

namespace ppc::data {

/// The columns of a table that fill one variable.
struct Selection {
  struct Column {
    std::size_t index = 0;
    const DataSources::Coding* coding = nullptr;  ///< Columns with the same coding share their levels.
    const DataValue::Column* stored = nullptr;    ///< Its counterpart in `DataSources::encoding`, if any.
  };
  std::string variable;
  std::vector<Column> columns;
  bool is_matrix = false;
  bool is_imputed = false;
  bool drops_incomplete_rows = false;  ///< A row in which one of these columns is missing is left out.
};

struct TableValues {
  std::vector<DataValue> values;  ///< One per selection.
  std::shared_ptr<TableRecord> record;
};

/// Reads the rows below `header` in one pass, directly into the values. A cell that is not a number becomes
/// an invalid element. Throws `Error` only if the text cannot be split into rows.
[[nodiscard]] TableValues read_table(Input& input, const Header& header,
                                     std::span<const Selection> selections, std::optional<char> decimal_mark);

}  // namespace ppc::data
