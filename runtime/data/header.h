#pragma once
#include <span>
#include <string>
#include <vector>

#include "runtime/data/input.h"

namespace ppc::data {

/// The row of a table that names its columns.
struct Header {
  std::string origin;
  char delimiter = ',';
  std::size_t line = 0;
  std::vector<std::string> names;  ///< One per column. The column of R's row names has an empty one.
  std::size_t width = 0;           ///< Includes trailing unnamed columns, which `names` omits.
};

/// Returns the row near the top of `input`, and the delimiter, that match most of `expected_names`, ignoring
/// case. Throws `Error` if none matches, or if there are data above that row.
[[nodiscard]] Header find_header(Input& input, std::span<const std::string> expected_names);

}  // namespace ppc::data
