#include "ppc/driver.h"

#include <doctest/doctest.h>

#include "ppc/posterior.h"
#include "ppc/summary_table.h"
#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

constexpr const char* kDivergentProgram = R"(parameters { vector[2] x; real bounded; }
  model { x ~ std_normal(); bounded ~ uniform(-1, 1); } generated quantities { real y = sum(x); })";

TEST_CASE_FIXTURE(Workspace, "the memory sink and the checkpoint sink give the same summaries and verdict") {
  const Model model = make_model(kDivergentProgram);
  RunOptions options;
  options.chains = 2;
  options.draws = 101;
  SUBCASE("all saved") {}
  SUBCASE("thinned") { options.thin = 3; }
  SUBCASE("no parameter saved") { options.keep = {"y"}; }
  SUBCASE("extended") {
    options.until_ess = 100'000;
    options.max_draws = 500;
  }
  const RunResult result = ppc::run(model, options, scratch_directory);
  const Posterior posterior = sample_posterior(model, options);
  const auto format = [&](const FitSummary& fit) {
    return summary_table(posterior.names(), fit.summaries, {.format = TableFormat::Csv}) +
           format_verdict_json(fit.verdict);
  };
  CHECK(result.verdict.divergences > 0);
  CHECK(result.draws == options.max_draws.value_or(101));
  CHECK(format(posterior) == format(result));
  CHECK(read_posterior(result.files).values == posterior.values);
}

/// Records the calls that it receives.
struct RecordingSink final : DrawSink {
  void write_draw(const Draw& /*draw*/, SavedValues values) override {
    if (values) saved_values.append_range(*values);
  }
  void write_tuning(int /*chain*/, const Tuning& /*tuning*/) override {}
  void close(const SampleReport& /*report*/, int draw_count) override { closed_draw_count = draw_count; }
  void abort(int draw_count) noexcept override { aborted_draw_count = draw_count; }

  std::vector<double> saved_values;
  std::optional<int> closed_draw_count;
  std::optional<int> aborted_draw_count;
};

TEST_CASE("the driver thins, selects columns, and closes the sink at the length of the shortest chain") {
  const std::vector<std::string> columns{"a", "b"};
  bool is_failing = false;
  const auto sample_chains = [&](const SampleCallbacks& callbacks) {
    for (const auto& [chain, length] : {std::pair(0, 5), {1, 3}}) {
      for (int i = 0; i < length; ++i)
        callbacks.on_draw({.chain = chain, .iteration = i, .values = std::array{-1.0, 10.0 * chain + i}});
    }
    if (is_failing) throw Error("failed");
    return SampleReport{};
  };
  const DrawSource source{.columns = columns, .saved_columns = {1}, .sample = sample_chains};
  RunOptions options;
  options.chains = 2;
  options.thin = 2;

  RecordingSink sink;
  CHECK(run_driver(source, options, sink).summaries.empty());
  CHECK(sink.saved_values == std::vector<double>{0, 2, 4, 10, 12});
  CHECK(sink.closed_draw_count == 3);
  CHECK(!sink.aborted_draw_count);

  is_failing = true;
  RecordingSink failed_sink;
  CHECK_THROWS_AS(run_driver(source, options, failed_sink), Error);
  CHECK(failed_sink.aborted_draw_count == 3);
  CHECK(!failed_sink.closed_draw_count);
}

}  // namespace
}  // namespace ppc::test
