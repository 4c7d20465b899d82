// Fuzzes reading Stan CSV and every analysis of a fit. The input is `@`-separated files, one for each chain.
#include <fmt/core.h>

#include "fuzz/support.h"
#include "ppc/fit.h"
#include "ppc/loo.h"
#include "ppc/report.h"
#include "ppc/summary_table.h"

namespace ppc::fuzzing {

void fuzz(std::string_view input) {
  std::vector<std::filesystem::path> files;
  for (const std::string_view text : split(input, '@')) {
    files.push_back(write_scratch_file(fmt::format("chain_{}.csv", files.size()), text));
  }
  const Fit fit = read_fit(files, {.threads = 1});
  const std::vector<Summary> summaries = fit.draws.summarize(1);
  for (const TableFormat format : {TableFormat::Text, TableFormat::Csv, TableFormat::Json}) {
    (void)summary_table(fit.names, summaries, {.format = format, .abridge = true});
  }
  const Verdict verdict = compute_verdict(fit, summaries, 1);
  (void)verdict_text(verdict);
  (void)format_verdict_json(verdict);
  succeeds([&] { (void)render_report(fit, {.data = {{"y", {{2}, {1, 2}}}}, .threads = 1}); });
  (void)psis_loo(read_fit(files, {.variables = {"log_lik"}, .threads = 1}), 1);
}

}  // namespace ppc::fuzzing
