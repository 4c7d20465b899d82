#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "interfaces/cli/load.h"
#include "ppc/report.h"
#include "ppc/summary_table.h"

namespace ppc::cli {

/// The data to embed in a report.
struct OverlayArguments {
  std::vector<std::string> overlays;  ///< Each is `VECTOR=DATA`.
  std::vector<std::string> offered;
};

/// The arguments of the commands that read saved draws.
struct ResultsArguments {
  std::vector<std::string> paths;
  std::vector<std::string> variables;  ///< Comma-separated lists of names.
  std::vector<double> quantiles{kSummaryProbabilities.begin(), kSummaryProbabilities.end()};
  std::string log_likelihood = "log_lik";
  OverlayArguments drawing;
  std::string output;
  TableFormat format = TableFormat::Text;
  bool strict = false;
  int threads = 0;
};

void summary(const ResultsArguments& arguments);
/// These two functions return the exit status.
[[nodiscard]] int diagnose(const ResultsArguments& arguments);
[[nodiscard]] int compare(const ResultsArguments& arguments);
void report(const ModelArguments& model, const ResultsArguments& arguments);

/// Prints the table of new draws, and then the findings.
void show_summary(std::span<const std::string> names, std::span<const Summary> summaries,
                  const Verdict& verdict);

/// `program` may be null.
[[nodiscard]] ReportOptions make_report_options(const Program* program, Data data,
                                                const OverlayArguments& drawing, int threads);
/// Writes the report to `file`, or beside the draws if that is empty, and shows its path.
void save_report(const std::filesystem::path& file, const Fit& fit, const ReportOptions& options);

}  // namespace ppc::cli
