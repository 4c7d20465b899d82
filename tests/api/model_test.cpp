#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ppc/error.h"
#include "ppc/random.h"
#include "tests/support/models.h"
#include "tests/support/scratch.h"

namespace ppc {
namespace {

using Names = std::vector<std::string>;

constexpr auto kShapes = R"(
  data { int N; array[2] matrix[N, 3] x; tuple(int, real) pair; }
  parameters { array[2] simplex[3] p; array[2] tuple(real<lower=0>, corr_matrix[2]) t; }
  transformed parameters { real twice = 2 * t[1].1; }
  generated quantities { array[2, 3] int k = {{1, 2, 3}, {4, 5, 6}}; real noise = normal_rng(0, 1); })";
constexpr auto kShapesData =
    R"({"N": 2, "x": [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]], "pair": {"1": 3, "2": 0.5}})";

TEST_CASE("strides map each array's indices to the column of that name") {
  const Model model = test::make_model(kShapes, kShapesData);
  const auto get_column_name = [&](std::size_t variable, std::size_t field,
                                   const std::vector<std::int64_t>& indices) {
    const OutputArray& array = model.variables()[variable].arrays[field];
    std::size_t column = array.first_column;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) column += indices[axis] * array.strides[axis];
    return model.column_names()[column];
  };
  CHECK(get_column_name(0, 0, {1, 2}) == "p.2.3");
  CHECK(get_column_name(1, 0, {1}) == "t.2:1");
  CHECK(get_column_name(1, 1, {1, 0, 1}) == "t.2:2.1.2");
  CHECK(get_column_name(3, 0, {0, 2}) == "k.1.3");
  CHECK(model.variables()[3].arrays[0].is_integer);
  CHECK(model.unconstrained_names(NameOrder::Stan) ==
        Names{"p.1.1", "p.2.1", "p.1.2", "p.2.2", "t.1:1", "t.1:2.1", "t.2:1", "t.2:2.1"});
}

TEST_CASE("constraining needs no random stream, and unconstraining inverts it") {
  const Model model = test::make_model(kShapes, kShapesData);
  const auto evaluator = model.evaluator();
  const std::vector point{0.1, -0.4, 0.8, 1.2, 0.5, -0.3, -1.0, 0.6};
  std::vector<double> values(model.column_count(Block::TransformedParameters));
  REQUIRE(!evaluator->constrain(point, Block::TransformedParameters, values));
  CHECK(values.back() == doctest::Approx(2 * std::exp(0.5)));
  std::vector<double> round_trip(point.size());
  REQUIRE(
      !evaluator->unconstrain(std::span(values).first(model.column_count(Block::Parameters)), round_trip));
  for (std::size_t i = 0; i < point.size(); ++i)
    CHECK(round_trip[i] == doctest::Approx(point[i]).epsilon(1e-12));
}

TEST_CASE("a result may overwrite its input") {
  const Model model = test::make_model(
      "parameters { vector<lower=0>[2] a; vector[2] b; } model { target += -prod(a .* b) - sum(a) * b[1]; }");
  const auto evaluator = model.evaluator();
  const std::vector point{0.1, -0.4, 0.8, 1.2};
  const auto check_in_place = [&](const auto& write) {
    std::vector<double> separate_output(point.size());
    std::vector aliased = point;
    write(point, separate_output);
    write(aliased, aliased);
    CHECK(aliased == separate_output);
  };
  check_in_place([&](auto& in, auto& out) { evaluator->log_density_gradient(in, out); });
  check_in_place([&](auto& in, auto& out) { evaluator->hessian_product(in, in, out); });
  check_in_place([&](auto& in, auto& out) { evaluator->constrain(in, Block::Parameters, out); });
}

TEST_CASE("a model returns the data that it was bound to") {
  const Model model = test::make_model(kShapes, kShapesData);
  CHECK(model.data().at("x").reals == parse_json_data(kShapesData, "").at("x").reals);
  CHECK(Model(model.program(), model.data()).data_fingerprint() == model.data_fingerprint());
}

TEST_CASE("data from a host must have as many elements as their shape implies") {
  const Program program = Program::from_source("data { vector[3] y; }");
  CHECK_THROWS_WITH_AS(Model(program, {{"y", {.shape = {3}, .reals = {1}}}}),
                       doctest::Contains("y is of size 3, but has 1"), Error);
}

TEST_CASE("a bundle contains the included files") {
  std::string bundle;
  {
    const test::Scratch scratch;
    scratch.write("part.stan", "real b;");
    bundle = Program::from_source("parameters { real a;\n#include part.stan\n}", "m.stan",
                                  {{scratch.scratch_directory}})
                 .bundle();
  }
  CHECK(Model(Program::from_bundle(bundle), {}).column_names() == Names{"a", "b"});
  CHECK_THROWS_WITH_AS((void)Program::from_bundle(bundle.substr(0, bundle.size() - 2)),
                       doctest::Contains("corrupt"), Error);
}

TEST_CASE("a bundle of the first format still opens") {
  CHECK(Program::from_bundle("13:ppc program 16:m.stan15:data { int N; }").variables().at(0).name == "N");
}

TEST_CASE("a forked process can use and destroy an evaluator whose threads it did not inherit") {
  auto evaluator = test::make_model(R"(transformed data { vector[400000] x = linspaced_vector(400000, 0, 1); }
    parameters { real b; } model { target += log1p_exp(b * x); })")
                       .evaluator({}, 2);
  std::vector<double> gradient(1);
  const double lp = evaluator->log_density_gradient(std::vector{0.5}, gradient);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const bool agrees = evaluator->log_density_gradient(std::vector{0.5}, gradient) == lp;
    evaluator.reset();
    _exit(agrees ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace ppc
