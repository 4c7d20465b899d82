#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ppc/model_checks.h"
#include "runtime/diagnostics/table.h"
#include "runtime/storage/verdict_json.h"

namespace ppc {
namespace {

using diagnostics::format_csv_line;
using diagnostics::format_fixed;
using diagnostics::Row;

/// Returns a bar of two characters for each bin. The expected count has half the full height.
std::string draw_histogram(const Calibration::Quantity& quantity) {
  constexpr std::array kBars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double expected =
      static_cast<double>(quantity.ranks.size()) / static_cast<double>(quantity.histogram.size());
  std::string text;
  for (const int count : quantity.histogram) {
    const auto height =
        static_cast<std::size_t>(std::clamp(std::round(4 * count / expected), count > 0 ? 1.0 : 0.0, 8.0));
    text += fmt::format("{0}{0}", kBars[height]);
  }
  return text;
}

/// Aligns `rows`, and then appends to each line its element of `remarks`.
std::string align_with_remarks(std::span<const Row> rows, std::span<const std::string> remarks) {
  const std::string table = align_table(rows);
  std::string text;
  for (const auto [line, remark] : std::views::zip(std::views::split(table, '\n'), remarks))
    text += fmt::format("{}{}{}\n", std::string_view(line), remark.empty() ? "" : "  ", remark);
  return text;
}

}  // namespace

std::string format_check(const CrossValidation& result, TableFormat format) {
  const Row header{"observations", "refits", "elpd", "se_elpd"};
  const std::string count = fmt::to_string(result.pointwise_elpd.size());
  if (format == TableFormat::Csv) {
    return format_csv_line(header) +
           fmt::format("{},{},{},{}\n", count, result.refit_count, result.elpd.value, result.elpd.se);
  }
  if (format == TableFormat::Text) {
    return align_table(
        std::array{header, Row{count, fmt::to_string(result.refit_count), format_fixed(result.elpd.value, 1),
                               format_fixed(result.elpd.se, 1)}});
  }
  JsonWriter json;
  return json.document([&] {
    json.field("refits", result.refit_count);
    json.field("elpd", result.elpd.value);
    json.field("se_elpd", result.elpd.se);
    json.field("pointwise_elpd", result.pointwise_elpd);
    storage::write_findings(json, result.findings);
  });
}

std::string format_check(const Calibration& result, TableFormat format) {
  if (format == TableFormat::Json) {
    JsonWriter json;
    return json.document([&] {
      json.objects("variables", result.quantities, [&](const Calibration::Quantity& quantity) {
        json.field("name", quantity.name);
        json.field("p_value", quantity.p_value);
        json.field("histogram", quantity.histogram);
        json.field("ranks", quantity.ranks);
      });
      storage::write_findings(json, result.findings);
    });
  }
  std::vector<Row> rows{{"name", "p_value"}};
  std::vector<std::string> plots{"ranks"};
  std::string csv = format_csv_line(rows.front());
  for (const Calibration::Quantity& quantity : result.quantities) {
    rows.push_back({quantity.name, format_fixed(quantity.p_value, 4)});
    plots.push_back(draw_histogram(quantity));
    csv += format_csv_line(quantity.name, std::array{quantity.p_value});
  }
  return format == TableFormat::Csv ? csv : align_with_remarks(rows, plots);
}

std::string format_check(const Sensitivity& result, TableFormat format) {
  if (format == TableFormat::Json) {
    JsonWriter json;
    return json.document([&] {
      json.objects("variables", result.parameters, [&](const Sensitivity::Parameter& parameter) {
        json.field("name", parameter.name);
        json.field("prior", parameter.prior);
        json.field("likelihood", parameter.likelihood);
        json.field("diagnosis", parameter.get_diagnosis());
      });
      storage::write_findings(json, result.findings);
    });
  }
  std::vector<Row> rows{{"name", "prior", "likelihood"}};
  std::vector<std::string> diagnoses{"diagnosis"};
  std::string csv = format_csv_line(rows.front());
  for (const Sensitivity::Parameter& parameter : result.parameters) {
    rows.push_back({parameter.name, format_fixed(parameter.prior, 3), format_fixed(parameter.likelihood, 3)});
    diagnoses.push_back(parameter.get_diagnosis());
    csv += format_csv_line(parameter.name, std::array{parameter.prior, parameter.likelihood});
  }
  return format == TableFormat::Csv ? csv : align_with_remarks(rows, diagnoses);
}

}  // namespace ppc
