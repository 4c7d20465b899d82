// Compares the log densities of statements with CmdStan's. The statements of a file are the branches of one
// model.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>

#include "ppc/model.h"
#include "tests/library/table.h"

namespace ppc::test {
namespace {

constexpr std::string_view kDeclarations = R"(
transformed data {
  vector[2] y = [0.3, -1.2]', mu = [1, 0.5]', w = [0.7, 2.5]', p = [0.25, 0.75]';
  matrix[2, 2] S = [[4, 1], [1, 2]], W = [[3, -1], [-1, 5]], R = [[1, 0.6], [0.6, 1]];
  matrix[2, 2] L = [[2, 0], [0.5, 1.5]], C = [[1, 0], [0.6, 0.8]], P = [p', p'];
  array[2] int n = {3, 2}, k = {2, 1};
  real nu = 4.5;
}
parameters {
  real line, a, zero;
}
)";

constexpr std::string_view kArrow = " -> ";

void check_statements(const std::string& file, double tolerance) {
  const std::vector<Line> lines = read_lines(PPC_SOURCE_DIR "/tests/library/" + file);
  std::string branches;
  for (std::size_t k = 0; k < lines.size(); ++k) {
    branches += fmt::format("if (line == {}) {}\n", k, lines[k].text.substr(0, lines[k].text.find(kArrow)));
  }
  const Model model(Program::from_source(fmt::format("{} model {{ {} }}", kDeclarations, branches)), {});
  const auto evaluator = model.evaluator();
  for (std::size_t k = 0; k < lines.size(); ++k) {
    INFO(lines[k].location, ": ", lines[k].text);
    const double expected = std::stod(lines[k].text.substr(lines[k].text.find(kArrow) + kArrow.size()));
    const std::array point{static_cast<double>(k), 1.0, 0.0};
    // Stan sums its Wiener series to six digits only.
    const bool is_wiener = lines[k].text.contains("wiener");
    CHECK(evaluator->log_density(point, {}) ==
          doctest::Approx(expected).epsilon(is_wiener ? 1e-5 : tolerance));
  }
}

TEST_CASE("library functions follow Stan's conventions") { check_statements("conventions.txt", 1e-12); }

TEST_CASE("library densities drop the terms that Stan drops") {
  check_statements("dropped_terms.txt", 1e-10);
}

}  // namespace
}  // namespace ppc::test
