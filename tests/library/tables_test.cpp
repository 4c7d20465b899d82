#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ppc/error.h"
#include "tests/library/broadcast.h"
#include "tests/library/table_model.h"

namespace ppc::test {
namespace {

constexpr std::size_t kCasesPerModel = 16;

double get_max_finite_magnitude(std::span<const double> numbers) {
  double largest = 0;
  for (const double x : numbers) {
    if (std::isfinite(x)) largest = std::max(largest, std::abs(x));
  }
  return largest;
}

void check_near(const std::string& label, double actual, double expected, double absolute_tolerance) {
  const bool matches = actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
                       std::abs(actual - expected) <= absolute_tolerance;
  CHECK_MESSAGE(matches, fmt::format("{} is {}, not {}", label, actual, expected));
}

class RowTest {
 public:
  RowTest(TableModel& model, int row_index, const Row& row, double tolerance)
      : model_(model), row_index_(row_index), row_(row), tolerance_(tolerance) {}

  void run() {
    try {
      const TableModel::Outcome outcome = model_.evaluate(row_index_, row_.reals);
      if (outcome.rejection) return check_failure(Row::Outcome::Rejects, *outcome.rejection);
      check_values(outcome.values);
    } catch (const Error& error) {
      check_failure(Row::Outcome::Fails, error.what());
    }
  }

 private:
  void check_failure(Row::Outcome outcome, const std::string& message) const {
    const bool as_expected = outcome == row_.outcome && message.contains(row_.message);
    CHECK_MESSAGE(as_expected, message);
  }

  void check_values(std::span<const double> values) {
    CHECK_MESSAGE(row_.outcome <= Row::Outcome::Edge, fmt::format("gave {}", values[0]));
    const double scale = get_max_finite_magnitude(row_.result);
    const double absolute_tolerance = tolerance_ * (scale > 0 ? scale : 1);
    for (std::size_t k = 0; k < row_.result.size(); ++k) {
      check_near(fmt::format("value {}", k + 1), values[k], row_.result[k], absolute_tolerance);
    }
    const double sum = TableModel::weighted_sum(row_.result);
    if (row_.outcome != Row::Outcome::Value || !std::isfinite(sum) || row_.reals.empty()) return;
    std::vector<double> reverse(row_.reals.size());
    check_near("the log density", model_.reverse(row_index_, row_.reals, reverse), sum,
               absolute_tolerance * row_.result.size());
    for (std::size_t k = 0; k < reverse.size(); ++k) check_derivative(k, reverse[k], scale);
  }

  void check_derivative(std::size_t k, double reverse, double scale) {
    const bool tabulated = !row_.gradient.empty();
    if (tabulated && !row_.gradient[k]) return;
    const double expected = tabulated ? *row_.gradient[k] : compute_finite_difference(k);
    // A derivative far smaller than the value is lost to rounding, and finite differences lose much more.
    const double floor = (scale > 0 ? scale : 1) / std::max(1.0, std::abs(row_.reals[k]));
    const double absolute_tolerance = tabulated
                                          ? tolerance_ * (100 * std::abs(expected) + floor)
                                          : std::max(1e-6, 1e4 * tolerance_) * (std::abs(expected) + floor);
    check_near(fmt::format("reverse derivative {}", k + 1), reverse, expected, absolute_tolerance);
    check_near(fmt::format("forward derivative {}", k + 1), model_.forward(row_index_, row_.reals, k),
               expected, absolute_tolerance);
  }

  /// Returns the fourth-order central difference.
  double compute_finite_difference(std::size_t k) {
    const double step = 1e-4 * std::max(std::abs(row_.reals[k]), 0.01);
    const auto at = [&](int steps) {
      std::vector<double> reals = row_.reals;
      reals[k] += steps * step;
      return TableModel::weighted_sum(model_.evaluate(row_index_, reals).values);
    };
    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step);
  }

  TableModel& model_;
  int row_index_;
  const Row& row_;
  double tolerance_;
};

void run_batch(std::span<const Case> cases, const ModelOptions& options) {
  TableModel model(cases, options);
  int row_index = 0;
  for (const Case& test_case : cases) {
    for (const Row& row : test_case.rows) {
      INFO(fmt::format("{}: {} at {}", row.line.location, test_case.call, row.line.text));
      RowTest(model, row_index++, row, test_case.tolerance).run();
    }
  }
}

void run_all(std::span<const Case> cases, const ModelOptions& options = {}) {
  for (std::size_t first = 0; first < cases.size(); first += kCasesPerModel) {
    CHECK_NOTHROW(run_batch(cases.subspan(first, std::min(kCasesPerModel, cases.size() - first)), options));
  }
}

TEST_CASE("library tables: values, derivatives and errors") {
  for (const std::filesystem::path& file : list_table_files("tables")) {
    SUBCASE(file.stem().c_str()) { run_all(read_cases(file)); }
  }
}

TEST_CASE("library tables: the same without the optional passes") {
  for (const std::filesystem::path& file : list_table_files("tables")) {
    SUBCASE(file.stem().c_str()) { run_all(read_cases(file), {.optimize = false}); }
  }
}

TEST_CASE("library tables: scalar rows broadcast in containers") {
  // Some tables have no such rows, but the loop below must not be vacuous.
  REQUIRE(!make_broadcast_cases(read_cases(PPC_SOURCE_DIR "/tests/library/tables/trigonometry.txt")).empty());
  for (const std::filesystem::path& file : list_table_files("tables")) {
    SUBCASE(file.stem().c_str()) { run_all(make_broadcast_cases(read_cases(file))); }
  }
}

}  // namespace
}  // namespace ppc::test
