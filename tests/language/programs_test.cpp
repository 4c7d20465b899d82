// Runs the programs in programs/*.txt, with and without optimisation. A case is `== title`, then a program,
// then lines of the form `-- key text`:
//   data     the data, as JSON
//   at       the point; 0.1, 0.2, ... unless given
//   prints   the next line that the data and one gradient print
//   lp       the log density with constants dropped
//   lp_full  the log density with its constants
//   columns  every output column as name=value
//   rejects  a substring of the rejection message
//   fails    a substring of the error that ends the run
// At a point that is not rejected, both modes of differentiation and finite differences must agree too.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <limits>
#include <map>
#include <sstream>

#include "ppc/random.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

struct ProgramCase {
  std::string title;
  std::string source;
  std::map<std::string, std::vector<std::string>> lines;

  [[nodiscard]] std::vector<std::string> get_values(const std::string& key) const {
    return lines.contains(key) ? lines.at(key) : std::vector<std::string>{};
  }
};

constexpr std::array kCaseKeys{"data", "at", "prints", "lp", "lp_full", "columns", "rejects", "fails"};

std::vector<ProgramCase> read_cases(const std::string& topic) {
  std::ifstream file(std::filesystem::path(PPC_SOURCE_DIR) / "tests/language/programs" / (topic + ".txt"));
  std::vector<ProgramCase> cases;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("== ")) {
      cases.push_back({line.substr(3)});
    } else if (line.starts_with("-- ")) {
      const std::size_t space = line.find(' ', 3);
      const std::string key = line.substr(3, space - 3);
      REQUIRE_MESSAGE(std::ranges::contains(kCaseKeys, key), "unknown key in: ", line);
      cases.back().lines[key].push_back(line.substr(space + 1));
    } else {
      cases.back().source += line + '\n';
    }
  }
  return cases;
}

std::vector<double> get_point(const ProgramCase& program, std::size_t dimension) {
  std::vector<double> point;
  for (const std::string& line : program.get_values("at")) {
    std::istringstream numbers(line);
    point.assign(std::istream_iterator<double>(numbers), {});
  }
  while (point.size() < dimension) point.push_back(0.1 * static_cast<double>(point.size() + 1));
  return point;
}

void check_columns(const ProgramCase& program, const Model& model, std::span<const double> values) {
  std::vector<std::string> columns;
  columns.reserve(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    columns.push_back(fmt::format("{}={:g}", model.column_names()[k], values[k]));
  }
  CHECK(fmt::to_string(fmt::join(columns, " ")) ==
        fmt::to_string(fmt::join(program.get_values("columns"), " ")));
}

void run_case(const ProgramCase& program, bool optimize) {
  std::vector<std::string> printed;
  const Model model =
      make_model(program.source, program.lines.contains("data") ? program.get_values("data")[0] : "{}",
                 {.optimize = optimize, .print = [&](std::string_view line) { printed.emplace_back(line); }});
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  const std::vector<double> point = get_point(program, model.dimension());
  std::vector<double> gradient(point.size());
  const double lp = evaluator->log_density_gradient(point, gradient);
  CHECK(fmt::to_string(fmt::join(printed, "\n")) ==
        fmt::to_string(fmt::join(program.get_values("prints"), "\n")));

  if (program.lines.contains("rejects")) {
    CHECK_FALSE(lp > -std::numeric_limits<double>::infinity());
    const std::string reason = evaluator->explain_rejection(point).value_or("");
    for (const std::string& expected : program.get_values("rejects")) check_contains(reason, expected);
    return;
  }
  for (const std::string& expected : program.get_values("lp"))
    CHECK(lp == doctest::Approx(std::stod(expected)).epsilon(1e-9));
  for (const std::string& expected : program.get_values("lp_full")) {
    CHECK(evaluator->log_density(point, {.drop_constants = false}) ==
          doctest::Approx(std::stod(expected)).epsilon(1e-9));
  }
  if (!point.empty()) check_derivatives(*evaluator, point);
  if (program.lines.contains("columns")) {
    Rng rng(1, 0);
    std::vector<double> values(model.column_names().size());
    CHECK_FALSE(evaluator->generate(point, rng, values).has_value());
    check_columns(program, model, values);
  }
}

void run_topic(const std::string& topic) {
  const std::vector<ProgramCase> cases = read_cases(topic);
  REQUIRE_FALSE(cases.empty());
  for (const ProgramCase& program : cases) {
    for (const bool optimize : {false, true}) {
      INFO(program.title, std::string(optimize ? "" : ", at -O0"));
      const std::string error = catch_error_message([&] { run_case(program, optimize); });
      if (!program.lines.contains("fails")) CHECK(error == "");
      for (const std::string& expected : program.get_values("fails")) check_contains(error, expected);
    }
  }
}

}  // namespace

TEST_CASE("indexing and assignment") { run_topic("indexing"); }
TEST_CASE("control flow") { run_topic("control_flow"); }
TEST_CASE("functions") { run_topic("functions"); }
TEST_CASE("tuples") { run_topic("tuples"); }
TEST_CASE("the target") { run_topic("target"); }
TEST_CASE("declarations") { run_topic("declarations"); }
TEST_CASE("failures name their cause") { run_topic("failures"); }

}  // namespace ppc::test
