#pragma once
#include <span>
#include <string>
#include <vector>

#include "ppc/diagnostics.h"

/// The cells and lines that the summary, the comparison and the report share.
namespace ppc::diagnostics {

using Row = std::vector<std::string>;

/// These format a header, and a row of a name and its values at full precision.
[[nodiscard]] std::string format_csv_line(std::span<const std::string> header);
[[nodiscard]] std::string format_csv_line(const std::string& name, std::span<const double> values);

/// Returns a dash for NaN.
[[nodiscard]] std::string format_fixed(double x, int decimals);

/// These format the cells of the summary table, rounded for display.
[[nodiscard]] Row make_summary_header(std::span<const double> probabilities);
[[nodiscard]] Row format_summary_row(const std::string& name, const Summary& summary);

}  // namespace ppc::diagnostics
