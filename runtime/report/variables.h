#pragma once
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ppc/report.h"

namespace ppc::report {

/// The adjacent columns of one variable.
struct Variable {
  std::string name;
  std::size_t first = 0;
  std::size_t size = 0;
  bool is_vector = false;  ///< Its columns are `name[1]` to `name[size]`, and `size` exceeds 1.
  std::string overlay;     ///< The data variable to plot over it, if any.
};

/// Groups a fit's columns by variable, and assigns their overlays. Throws `Error` for an overlay that cannot
/// be plotted.
[[nodiscard]] std::vector<Variable> group_variables(std::span<const std::string> names,
                                                    const ReportOptions& options);

/// Returns the names of the data variables to embed in the page. Throws `Error` if one in `options.offered`
/// cannot be plotted.
[[nodiscard]] std::set<std::string> select_embedded_data(std::span<const Variable> variables,
                                                         const ReportOptions& options);

}  // namespace ppc::report
