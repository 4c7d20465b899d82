#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "ppc/diagnostics.h"
#include "ppc/model.h"
#include "ppc/sample.h"

namespace ppc {
namespace {

std::map<std::string, Summary> fit(const std::string& example, const ModelSampleOptions& options, int thin,
                                   const char* program = "model.stan") {
  const auto scratch_directory = std::filesystem::path(PPC_SOURCE_DIR) / "examples" / example;
  const Model model(Program::from_file(scratch_directory / program),
                    read_data(scratch_directory / "data.json"));
  std::vector<std::string> names = model.column_names();
  names.emplace_back("lp__");
  DrawTable table(names.size(), options.chains);
  const auto on_draw = [&](const Draw& draw) {
    if (draw.warmup || draw.iteration % thin != 0) return;
    std::vector<double> row(draw.values.begin(), draw.values.end());
    row.push_back(draw.transition.log_density);
    table.append(draw.chain, row);
  };
  sample(model, options, {.on_draw = on_draw});
  std::map<std::string, Summary> summaries;
  for (const Summary& summary : table.summarize()) summaries[names[summaries.size()]] = summary;
  return summaries;
}

/// `published` is the mean, the sd and perhaps the 95% interval. The allowance is four standard errors of a
/// difference between two runs like ours, and the rounding.
void check(const Summary& ours, const std::vector<double>& published, double last_digit) {
  const std::array found{ours.mean, ours.sd, ours.quantiles.front(), ours.quantiles.back()};
  const std::array error_scales{1.0, 0.71, 2.67, 2.67};  // Those of a normal sample.
  const double size = std::min(ours.ess_bulk, ours.ess_tail);
  CHECK(size > 400);
  CHECK(ours.rhat < 1.05);
  for (std::size_t i = 0; i < published.size(); ++i) {
    INFO("found ", found[i], " for ", published[i]);
    CHECK(std::abs(found[i] - published[i]) <
          4 * error_scales[i] * published[1] * std::sqrt(2 / size) + last_digit / 2);
  }
}

TEST_CASE("the heart rate example gives the published results") {
  const auto summaries = fit("heart_rate", {{.seed = 1, .warmup = 10000, .draws = 10000}}, 10);
  check(summaries.at("effect"), {1.79, 0.36, 1.09, 2.51}, 0.01);
  check(summaries.at("drift"), {-0.89, 0.16, -1.21, -0.57}, 0.01);
  check(summaries.at("noise"), {0.71, 0.11, 0.53, 0.96}, 0.01);
}

TEST_CASE("both forms of the distance sampling example give the published results") {
  ModelSampleOptions options{{.seed = 1, .warmup = 1000}};
  for (const double i : {1, 2, 3, 4}) {
    options.inits.push_back({{"sigma", {.reals = {1 + 2 * i}}}, {"omega", {.reals = {0.2 * i}}}});
  }
  for (const char* program : {"model.stan", "latent.stan"}) {
    const auto summaries = fit("distance_sampling", options, 1, program);
    check(summaries.at("sigma"), {28.79, 2.35, 24.81, 33.97}, 0.01);
    check(summaries.at("omega"), {0.78, 0.09, 0.61, 0.96}, 0.01);
    check(summaries.at("N"), {218.5, 24.4, 171, 268}, 1);
    check(summaries.at("lp__"), {431.1, 15.5}, 0.1);
  }
}

}  // namespace
}  // namespace ppc
