#include <doctest/doctest.h>

#include <locale>

#include "ppc/fit.h"
#include "ppc/report.h"
#include "ppc/run.h"
#include "ppc/summary_table.h"
#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

struct DecimalCommaFacet : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  [[nodiscard]] std::string do_truename() const override { return "wahr"; }
  [[nodiscard]] std::string do_falsename() const override { return "falsch"; }
};

/// Sets the global locale for its lifetime.
struct ScopedDecimalCommaLocale {
  ~ScopedDecimalCommaLocale() { std::locale::global(previous); }
  std::locale previous = std::locale::global(std::locale(std::locale::classic(), new DecimalCommaFacet));
};

Model make_normal_model() {
  return make_model("data { real y; } parameters { real x; } model { y ~ normal(x, 1000.5); }",
                    R"({"y": 1234.5})");
}

/// Returns options for a run whose verdict has a finding, and counts draws that thinning omits from the
/// files.
RunOptions make_run_options(int draws) {
  RunOptions options;
  options.chains = 2;
  options.draws = draws;
  options.max_depth = 1;
  options.thin = 2;
  return options;
}

std::string format_all_results(const fs::path& directory) {
  const Fit fit = read_fit({&directory, 1});
  const std::vector<Summary> summaries = fit.draws.summarize();
  return format_verdict_json(compute_verdict(fit, summaries)) + summary_table(fit.names, summaries) +
         summary_table(fit.names, summaries, {.format = TableFormat::Csv}) + render_report(fit);
}

TEST_CASE_FIXTURE(Workspace, "what is read and written does not depend on the host's locale") {
  const auto make_directory = [&](const char* name) {
    fs::create_directory(scratch_directory / name);
    return scratch_directory / name;
  };
  const auto read_rows = [&](const char* name) {
    REQUIRE(shell(fmt::format("cat {}/chain_?.csv | grep -v '#'", name)) == 0);
    return out;
  };
  ppc::run(make_normal_model(), make_run_options(1200), make_directory("classic"));
  ppc::run(make_normal_model(), make_run_options(1100), make_directory("started_classic"));
  const std::string expected = format_all_results(scratch_directory / "classic");
  {
    const ScopedDecimalCommaLocale scoped_locale;
    CHECK(format_all_results(scratch_directory / "classic") == expected);
    ppc::run(make_normal_model(), make_run_options(1100), make_directory("started_comma"));
    resume(make_normal_model(), make_run_options(1200), scratch_directory / "started_classic");
  }
  resume(make_normal_model(), make_run_options(1200), scratch_directory / "started_comma");
  CHECK(read_rows("started_classic") == read_rows("classic"));
  CHECK(read_rows("started_comma") == read_rows("classic"));
}

}  // namespace
}  // namespace ppc::test
