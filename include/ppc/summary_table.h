#pragma once
#include <span>
#include <string>
#include <vector>

#include "ppc/diagnostics.h"

#pragma GCC visibility push(default)
namespace ppc {

/// Text is aligned and rounded. CSV and JSON have full precision.
enum class TableFormat { Text, Csv, Json };

struct SummaryStyle {
  TableFormat format = TableFormat::Text;
  /// The probabilities of the summaries' quantiles.
  std::span<const double> probabilities = kSummaryProbabilities;
  bool abridge = false;  ///< In text, a variable of many elements shows only its first few.
};

/// Formats a table with a row per name.
[[nodiscard]] std::string summary_table(std::span<const std::string> names,
                                        std::span<const Summary> summaries, const SummaryStyle& style = {});

/// Pads cells to their column's width: the first is left-aligned, and the rest are right-aligned. The first
/// row is the header, and a row with fewer cells does not affect the widths.
[[nodiscard]] std::string align_table(std::span<const std::vector<std::string>> rows);

}  // namespace ppc
#pragma GCC visibility pop
