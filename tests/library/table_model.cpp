#include "tests/library/table_model.h"

#include <fmt/format.h>

#include <algorithm>

namespace ppc::test {
namespace {

constexpr std::string_view kProgram = R"(functions {{
  int table_index(real x) {{
    int n = 0;
    while (n < x) n += 1;
    return n;
  }}
  vector table_call(int table_case, vector table_reals, array[] int table_ints) {{
    vector[{results}] table_values = rep_vector(0, {results});
{branches}
    return table_values;
  }}
}}
data {{
  array[{rows}] int case_of;
  array[{rows}, {ints}] int ints_of;
}}
parameters {{
  real table_row;
  vector[{reals}] reals;
}}
model {{
  int n = table_index(table_row) + 1;
  vector[{results}] values = table_call(case_of[n], reals, ints_of[n]);
  for (k in 1:{results}) target += values[k] / k;
}}
generated quantities {{
  vector[{results}] values;
  {{
    int n = table_index(table_row) + 1;
    values = table_call(case_of[n], reals, ints_of[n]);
  }}
}}
)";

/// Returns loops that copy `variable` from or to a range of a flat container. `assignment` is a format string
/// for the two elements.
std::string format_copy_loops(const Variable& variable, std::string_view flat, int offset,
                              std::string_view assignment) {
  std::string loops;
  std::string element = variable.name;
  std::string position = "0";
  for (std::size_t k = 0; k < variable.sizes.size(); ++k) {
    loops += fmt::format("for (table_{} in 1:{}) ", k, variable.sizes[k]);
    element += fmt::format("{}table_{}", k == 0 ? "[" : ", ", k);
    position = fmt::format("({}) * {} + table_{} - 1", position, variable.sizes[k], k);
  }
  if (!variable.sizes.empty()) element += "]";
  const std::string slot = fmt::format("{}[{} + {}]", flat, position, offset + 1);
  return "      " + loops + fmt::format(fmt::runtime(assignment), element, slot) + "\n";
}

std::string format_branch(const Case& test_case, std::size_t case_index) {
  std::string text = fmt::format("    if (table_case == {}) {{\n", case_index);
  int reals = 0;
  int ints = 0;
  for (const Variable& argument : test_case.arguments) {
    int& offset = argument.is_int ? ints : reals;
    text += fmt::format("      {} {};\n", argument.type, argument.name);
    text += format_copy_loops(argument, argument.is_int ? "table_ints" : "table_reals", offset, "{0} = {1};");
    offset += argument.count();
  }
  text += fmt::format("      {} {} = {};\n", test_case.result.type, test_case.result.name, test_case.call);
  return text + format_copy_loops(test_case.result, "table_values", 0, "{1} = {0};") + "    }\n";
}

Model build_model(std::span<const Case> cases, const ModelOptions& options) {
  std::string branches;
  std::int64_t reals = 1;
  std::int64_t ints = 1;
  int results = 1;
  DataValue case_of;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    branches += format_branch(cases[k], k);
    reals = std::max(reals, std::ssize(cases[k].rows.at(0).reals));
    ints = std::max(ints, std::ssize(cases[k].rows.at(0).ints));
    results = std::max(results, cases[k].result.count());
    case_of.reals.insert(case_of.reals.end(), cases[k].rows.size(), static_cast<double>(k));
  }
  const std::int64_t rows = std::ssize(case_of.reals);
  case_of.shape = {rows};
  DataValue ints_of{.shape = {rows, ints}};
  for (const Case& test_case : cases) {
    for (const Row& row : test_case.rows) {
      ints_of.reals.append_range(row.ints);
      ints_of.reals.insert(ints_of.reals.end(), ints - row.ints.size(), 0.0);
    }
  }
  const std::string source =
      fmt::format(kProgram, fmt::arg("branches", branches), fmt::arg("results", results),
                  fmt::arg("rows", rows), fmt::arg("ints", ints), fmt::arg("reals", reals));
  return {Program::from_source(source), {{"case_of", case_of}, {"ints_of", ints_of}}, options};
}

}  // namespace

TableModel::TableModel(std::span<const Case> cases, const ModelOptions& options)
    : model_(build_model(cases, options)), evaluator_(model_.evaluator()) {}

std::vector<double> TableModel::point(int row, std::span<const double> reals) const {
  std::vector<double> coordinates(model_.dimension());
  coordinates[0] = row;
  std::ranges::copy(reals, coordinates.begin() + 1);
  return coordinates;
}

TableModel::Outcome TableModel::evaluate(int row, std::span<const double> reals) {
  Outcome outcome{.values = std::vector<double>(model_.column_names().size())};
  outcome.rejection = evaluator_->generate(point(row, reals), rng_, outcome.values);
  outcome.values.erase(outcome.values.begin(), outcome.values.begin() + model_.dimension());
  return outcome;
}

double TableModel::weighted_sum(std::span<const double> result) {
  double sum = 0;
  for (std::size_t k = 0; k < result.size(); ++k) sum += result[k] / static_cast<double>(k + 1);
  return sum;
}

double TableModel::reverse(int row, std::span<const double> reals, std::span<double> gradient) {
  std::vector<double> all(model_.dimension());
  const double value = evaluator_->log_density_gradient(point(row, reals), all);
  std::copy_n(all.begin() + 1, gradient.size(), gradient.begin());
  return value;
}

double TableModel::forward(int row, std::span<const double> reals, std::size_t argument) {
  std::vector<double> direction(model_.dimension());
  direction[argument + 1] = 1;
  return evaluator_->directional_derivative(point(row, reals), direction);
}

}  // namespace ppc::test
