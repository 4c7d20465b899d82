#include "ppc/report.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <tuple>

#include "runtime/diagnostics/table.h"
#include "runtime/driver/verdict.h"
#include "runtime/report/figures.h"
#include "runtime/report/page.h"
#include "runtime/report/variables.h"
#include "runtime/storage/verdict_json.h"
#include "support/parallel.h"
#include "support/write_file.h"

namespace ppc {
namespace report {
namespace {

// These constants bound the size of the page. Only traces and pair plots are thinned; everything else uses
// every draw.
constexpr std::size_t kMaxDrawCount = 4000;     ///< Per column.
constexpr std::size_t kMinDrawCount = 100;      ///< Per column.
constexpr std::size_t kDrawBudget = 2'000'000;  ///< Shared by the columns after the leading ones.
constexpr std::size_t kLeadingColumns = 100;
constexpr std::size_t kMaxDivergenceCount = 1000;

std::size_t compute_stride(std::size_t count, std::size_t max_count) {
  return std::max<std::size_t>(1, (count + max_count - 1) / max_count);
}

/// The plot data of one column.
struct Column {
  std::size_t index = 0;
  std::size_t stride = 1;
  bool small = false;  ///< Whether its variable is a scalar or has few elements.
  Packed draws;  ///< Every `stride`th of each chain, then the divergent ones if the column can be paired.
  Distribution distribution;
  Packed heights;
  Packed ranks;
};

/// Builds the JSON that web/fit.js reads.
class ReportBuilder {
 public:
  ReportBuilder(const Fit& fit, const ReportOptions& options)
      : fit_(fit),
        options_(options),
        variables_(group_variables(fit.names, options)),
        summaries_(fit.draws.summarize(options.threads)),
        verdict_(compute_verdict(fit, summaries_, options.threads)),
        finest_stride_(compute_stride(fit.draws.chains() * fit.draws.length(), kMaxDrawCount)) {
    find_divergences();
    order_columns();
    parallel_for(columns_.size(), options.threads, [&](std::size_t i) { fill(columns_[i]); });
  }

  [[nodiscard]] std::string json() {
    return json_.document([&] {
      write_run();
      json_.field("heading", diagnostics::make_summary_header(kSummaryProbabilities));
      json_.objects("columns", columns_, [&](const Column& column) { write_column(column); });
      write_vectors();
    });
  }

 private:
  void find_divergences() {
    std::vector<std::size_t> all;
    for (std::size_t chain = 0; chain < fit_.transitions.size(); ++chain) {
      for (const int row : fit_.transitions[chain].divergences)
        all.push_back(chain * fit_.draws.length() + row);
    }
    for (std::size_t i = 0; i < all.size(); i += compute_stride(all.size(), kMaxDivergenceCount))
      divergent_.push_back(all[i]);
  }

  /// Puts small variables first. They, and the worst variables of each finding, keep the most draws.
  void order_columns() {
    constexpr std::size_t kSmallSize = 10;
    constexpr std::size_t kVariablesPerFinding = 10;
    for (const Variable& variable : variables_) {
      for (std::size_t i = 0; i < variable.size; ++i)
        columns_.push_back({.index = variable.first + i, .small = variable.size <= kSmallSize});
    }
    std::ranges::stable_partition(columns_, &Column::small);
    std::vector<std::string_view> named;
    for (const Finding& finding : verdict_.findings) {
      std::copy_n(finding.variables.begin(), std::min(kVariablesPerFinding, finding.variables.size()),
                  std::back_inserter(named));
    }
    const std::size_t draws_per_column =
        std::clamp(kDrawBudget / columns_.size(), kMinDrawCount, kMaxDrawCount);
    const std::size_t coarse_stride =
        compute_stride(fit_.draws.chains() * fit_.draws.length(), draws_per_column);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const bool is_leading =
          i < kLeadingColumns || std::ranges::contains(named, fit_.names[columns_[i].index]);
      columns_[i].stride = is_leading ? finest_stride_ : coarse_stride;
    }
  }

  void fill(Column& column) const {
    const std::vector<double> draws = fit_.draws.column(column.index);
    const std::size_t length = fit_.draws.length();
    std::vector<double> shown;
    for (std::size_t start = 0; start < draws.size(); start += length) {
      for (std::size_t row = 0; row < length; row += column.stride) shown.push_back(draws[start + row]);
    }
    if (column.stride == finest_stride_) {
      for (const std::size_t i : divergent_) shown.push_back(draws[i]);
    }
    Figures figures = make_figures(draws, fit_.draws.chains());
    column.draws = pack(shown);
    column.heights = pack(figures.distribution.heights);
    column.ranks = pack(figures.ranks);
    column.distribution = std::move(figures.distribution);
  }

  void write_run() {
    for (const char* key : {"model", "seed", "start_datetime", "thin"})
      json_.field(key, fit_.get_setting(key));
    json_.field("title", options_.title);
    json_.field("chains", fit_.draws.chains());
    json_.field("length", fit_.draws.length());
    json_.field("finestStride", finest_stride_);
    json_.field("divergent", divergent_);
    json_.field("notes", fit_.notes);
    json_.field("source", options_.source);
    json_.field("verdict", [&] { storage::write_verdict(json_, verdict_); });
    json_.field("allClear", format_passed_checks(verdict_));
  }

  void write_packed(std::string_view key, const Packed& packed) {
    json_.field(key, [&] {
      json_.field("range", std::array{packed.low, packed.high});
      if (packed.logarithmic) json_.field("logarithmic", true);
      json_.field("codes", packed.codes);
    });
  }

  void write_column(const Column& column) {
    const Summary& summary = summaries_[column.index];
    const double min_ess = kMinEssPerChain * static_cast<double>(fit_.draws.chains());
    json_.field("cells", diagnostics::format_summary_row(fit_.names[column.index], summary));
    // For the last three cells.
    json_.field("poor", std::array{summary.ess_bulk < min_ess, summary.ess_tail < min_ess,
                                   has_high_rhat(summary, summaries_.size())});
    json_.field("small", column.small);
    json_.field("stride", column.stride);
    json_.field("bars", column.distribution.bars);
    json_.field("first", column.distribution.first);
    json_.field("step", column.distribution.step);
    write_packed("heights", column.heights);
    write_packed("ranks", column.ranks);
    write_packed("draws", column.draws);
  }

  void write_vectors() {
    std::vector<Variable> vectors;
    std::ranges::copy_if(variables_, std::back_inserter(vectors), &Variable::is_vector);
    std::ranges::stable_partition(vectors, [](const Variable& vector) { return !vector.overlay.empty(); });
    json_.objects("vectors", vectors, [&](const Variable& vector) {
      const auto write = [&](std::string_view key, const auto& figure) {
        std::vector<double> values(vector.size);
        std::ranges::transform(std::span(summaries_).subspan(vector.first, vector.size), values.begin(),
                               figure);
        json_.field(key, values);
      };
      json_.field("name", vector.name);
      json_.field("overlay", vector.overlay);
      write("mean", &Summary::mean);
      write("low", [](const Summary& summary) { return summary.quantiles.front(); });
      write("high", [](const Summary& summary) { return summary.quantiles.back(); });
    });
    json_.objects("data", select_embedded_data(variables_, options_), [&](const std::string& name) {
      json_.field("name", name);
      json_.field("values", options_.data.at(name).reals);
    });
  }

  const Fit& fit_;
  const ReportOptions& options_;
  std::vector<Variable> variables_;
  std::vector<Summary> summaries_;
  Verdict verdict_;
  std::size_t finest_stride_;
  std::vector<std::size_t> divergent_;  ///< Indices into a column's draws.
  std::vector<Column> columns_;
  JsonWriter json_;
};

}  // namespace
}  // namespace report

void check_overlays(std::span<const std::string> names, const ReportOptions& options) {
  std::ignore = report::select_embedded_data(report::group_variables(names, options), options);
}

std::string render_report(const Fit& fit, const ReportOptions& options) {
  // With `<` escaped, no name or source text can close the element that holds the JSON.
  const std::string json =
      boost::replace_all_copy(report::ReportBuilder(fit, options).json(), "<", "\\u003c");
  std::string page(report::kPage);
  return page.replace(page.find(report::kFitPlaceholder), report::kFitPlaceholder.size(), json);
}

void write_report(const std::filesystem::path& file, const Fit& fit, const ReportOptions& options) {
  write_file(file, render_report(fit, options));
}

}  // namespace ppc
