#include <doctest/doctest.h>
#include <fmt/format.h>

#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/library/table.h"
#include "tests/support/uniformity.h"

namespace ppc::test {
namespace {

constexpr int kDrawCount = 10'000;
/// The Kolmogorov-Smirnov statistic of a correct generator exceeds this with probability 1 in 20,000.
constexpr double kCriticalValue = 2.3;

Model make_draws_model(const std::vector<Line>& lines) {
  std::string source = fmt::format(R"(functions {{
  real spread_rng(real cdf, real lpmf) {{
    return cdf - uniform_rng(0, 1) * exp(lpmf);
  }}
}}
generated quantities {{
  vector[{}] uniforms;
)",
                                   lines.size());
  for (std::size_t k = 0; k < lines.size(); ++k) {
    source += fmt::format("  {{ real u; {} uniforms[{}] = u; }}\n", lines[k].text, k + 1);
  }
  return {Program::from_source(source + "}\n"), {}};
}

TEST_CASE("library draws follow their own distributions") {
  for (const std::filesystem::path& file : list_table_files("draws")) {
    SUBCASE(file.stem().c_str()) {
      const std::vector<Line> lines = read_lines(file);
      const auto evaluator = make_draws_model(lines).evaluator();
      Rng rng(1, 0);
      std::vector<std::vector<double>> samples(lines.size());
      std::vector<double> uniforms(lines.size());
      for (int draw = 0; draw < kDrawCount; ++draw) {
        if (const auto failure = evaluator->generate({}, rng, uniforms)) FAIL(*failure);
        for (std::size_t k = 0; k < lines.size(); ++k) samples[k].push_back(uniforms[k]);
      }
      for (std::size_t k = 0; k < lines.size(); ++k) {
        INFO(lines[k].location, ": ", lines[k].text);
        CHECK(compute_ks_statistic(samples[k]) < kCriticalValue);
      }
    }
  }
}

}  // namespace
}  // namespace ppc::test
