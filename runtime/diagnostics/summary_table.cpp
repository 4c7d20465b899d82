#include "ppc/summary_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ppc/fit.h"
#include "runtime/diagnostics/table.h"
#include "support/json_writer.h"

namespace ppc {
namespace {

using diagnostics::Row;

/// Returns the values in the order of the header.
std::vector<double> get_statistics(const Summary& s) {
  std::vector<double> all{s.mean, s.mcse, s.sd};
  all.append_range(s.quantiles);
  all.insert(all.end(), {s.ess_bulk, s.ess_tail, s.rhat});
  return all;
}

std::string format_as_text(Row header, std::span<const std::string> names, std::span<const Summary> summaries,
                           bool abridge) {
  constexpr std::size_t kMaxUnabridgedCount = 30;
  constexpr std::size_t kAbridgedCount = 10;
  header.front().clear();
  std::vector<Row> rows{header};
  for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
    const std::string_view variable = get_variable_name(names[first]);
    while (end < names.size() && get_variable_name(names[end]) == variable) ++end;
    std::vector<std::size_t> shown(std::from_range, std::views::iota(first, end));
    if (abridge && shown.size() > kMaxUnabridgedCount) {
      // Constants, such as the observed elements of an imputed variable, are the first to be omitted.
      std::ranges::stable_partition(shown, [&](std::size_t i) { return summaries[i].sd != 0; });
      shown.resize(kAbridgedCount);
      std::ranges::sort(shown);
    }
    for (const std::size_t i : shown) rows.push_back(diagnostics::format_summary_row(names[i], summaries[i]));
    if (const std::size_t omitted_count = end - first - shown.size(); omitted_count > 0)
      rows.push_back(
          {fmt::format("... {} more of {} (pipe the output to see all)", omitted_count, variable)});
  }
  return align_table(rows);
}

std::string format_as_csv(const Row& header, std::span<const std::string> names,
                          std::span<const Summary> summaries) {
  std::string text = diagnostics::format_csv_line(header);
  for (std::size_t i = 0; i < names.size(); ++i)
    text += diagnostics::format_csv_line(names[i], get_statistics(summaries[i]));
  return text;
}

std::string format_as_json(const Row& header, std::span<const std::string> names,
                           std::span<const Summary> summaries) {
  JsonWriter json;
  return json.document([&] {
    auto name = names.begin();
    json.objects("variables", summaries, [&](const Summary& summary) {
      auto key = header.begin();
      json.field(*key++, *name++);
      for (const double x : get_statistics(summary)) json.field(*key++, x);
    });
  });
}

}  // namespace

std::string align_table(std::span<const Row> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    if (row.size() < widths.size()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string summary_table(std::span<const std::string> names, std::span<const Summary> summaries,
                          const SummaryStyle& style) {
  const Row header = diagnostics::make_summary_header(style.probabilities);
  if (style.format == TableFormat::Text) return format_as_text(header, names, summaries, style.abridge);
  return (style.format == TableFormat::Csv ? format_as_csv : format_as_json)(header, names, summaries);
}

}  // namespace ppc
