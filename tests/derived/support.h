#pragma once
#include <map>
#include <string>
#include <vector>

#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/support/messages.h"
#include "tests/support/models.h"

namespace ppc::test {

using Values = std::map<std::string, std::vector<double>>;

/// Returns the columns of each variable, at a point whose coordinates are 0.1, 0.2 and so on. The generated
/// quantities are drawn `draw_count` times, and the draws are concatenated.
inline Values generate_values(const Model& model, int draw_count = 1) {
  std::vector<double> point(model.dimension());
  for (std::size_t k = 0; k < point.size(); ++k) point[k] = 0.1 * static_cast<double>(k + 1);
  const auto evaluator = model.evaluator();
  Rng rng(1, 1);
  std::vector<double> row(model.column_count());
  Values values;
  for (int draw = 0; draw < draw_count; ++draw) {
    if (evaluator->generate(point, rng, row)) throw Error(evaluator->get_last_failure());
    for (const OutputVariable& variable : model.variables())
      values[variable.name].append_range(
          std::span(row).subspan(variable.first_column, variable.column_count));
  }
  return values;
}

inline void check_close(std::span<const double> actual, std::span<const double> expected) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t k = 0; k < actual.size(); ++k)
    CHECK(actual[k] == doctest::Approx(expected[k]).epsilon(1e-12));
}

/// The blocks that the test programs share. `tail` has the model block and what follows it.
inline Model make_shared_model(const std::string& tail, Derivation derivation,
                               const std::string& functions = "") {
  return make_model(
      "functions {" + functions + R"(}
    data {
      int N; vector[N] x; vector[N] y; array[N] int k; array[N] int<lower=0, upper=1> z;
      matrix[N, 2] X; array[N] vector[2] Y; array[2] int some; real scale;
    }
    transformed data { vector[N] log_y = log(y); }
    parameters { real a; real<lower=0> s; vector[2] b; }
    )" + tail,
      R"({"N": 4, "x": [0.5, -1, 2, 0], "y": [1.5, 0.25, 3, 2], "k": [2, 1, 3, 1], "z": [0, 1, 1, 0],
                        "X": [[1, 2], [0, 1], [-1, 0.5], [2, 0]], "Y": [[1, 2], [0, 3], [2, 2], [1, 0]],
                        "some": [4, 2], "scale": 2})",
      {.derivation = derivation});
}

}  // namespace ppc::test
