#include "runtime/diagnostics/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace ppc::diagnostics {

std::string format_csv_line(std::span<const std::string> header) {
  return fmt::format("{}\n", fmt::join(header, ","));
}

std::string format_csv_line(const std::string& name, std::span<const double> values) {
  std::ostringstream line;
  line << std::quoted(name, '"', '"');
  // Both R and pandas read these representations.
  for (const double x : values) line << (std::isnan(x) ? ",NaN" : fmt::format(",{}", x));
  return line.str() + '\n';
}

std::string format_fixed(double x, int decimals) {
  return std::isnan(x) ? "-" : fmt::format("{:.{}f}", x, decimals);
}

Row make_summary_header(std::span<const double> probabilities) {
  Row header{"name", "mean", "mcse", "sd"};
  for (const double p : probabilities) header.push_back(fmt::format("{:.12g}%", 100 * p));
  header.insert(header.end(), {"ess_bulk", "ess_tail", "r_hat"});
  return header;
}

/// A row's statistics share the precision that shows three digits of its standard deviation.
Row format_summary_row(const std::string& name, const Summary& summary) {
  const bool varies = std::isnormal(summary.sd);
  const int magnitude = varies ? static_cast<int>(std::floor(std::log10(summary.sd))) : 0;
  const auto format_value = [&](double x) {
    const bool is_fixed_point = varies && magnitude >= -4 && std::abs(x) < 1e8;
    return is_fixed_point || std::isnan(x) ? format_fixed(x, std::max(0, 2 - magnitude))
                                           : fmt::format("{:.5g}", x);
  };
  const double mcse = summary.mcse;
  Row row{name, format_value(summary.mean),
          std::isnan(mcse) || mcse >= 10 ? format_value(mcse) : fmt::format("{:.2g}", mcse),
          format_value(summary.sd)};
  for (const double q : summary.quantiles) row.push_back(format_value(q));
  row.insert(row.end(), {format_fixed(summary.ess_bulk, 0), format_fixed(summary.ess_tail, 0),
                         format_fixed(summary.rhat, 3)});
  return row;
}

}  // namespace ppc::diagnostics
