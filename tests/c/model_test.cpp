#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "tests/c/handles.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

using doctest::Approx;
using Pair = std::array<double, 2>;
using namespace std::string_literals;

constexpr const char* kNormal = R"(
  data { int N; vector[N] y; }
  parameters { real mu; real<lower=0> sigma; }
  transformed parameters { real<upper=100> variance = square(sigma); }
  model { y ~ normal(mu, sigma); }
  generated quantities { array[2, 3] int table = {{1, 2, 3}, {4, 5, 6}}; real noise = std_normal_rng(); })";

/// At `point`, the residuals are 1 and 3 and sigma is 1.
struct Normal {
  Normal() {
    compile(&model, kNormal, R"({"y": [2, 4]})");
    require_success(ppc_evaluator_new(model, 0, 1, &evaluator));
  }
  CModel model;
  CEvaluator evaluator;
  Pair point{1, 0};
  Pair out{};
  double value = 0;
};

double compute_gradient_at_zero(const ppc_model* model) {
  CEvaluator evaluator;
  const double zero = 0;
  double value = 0;
  double slope = 0;
  require_success(ppc_evaluator_new(model, 0, 1, &evaluator));
  require_success(ppc_gradient(evaluator, 1, &zero, &value, &slope));
  return slope;
}

TEST_CASE("C imputes missing values, and drops incomplete rows") {
  CProgram program;
  CData data;
  CModel model;
  require_success(ppc_program_from_source(kNormal, "model.stan", nullptr, &program));
  require_success(ppc_data_from_json(R"({"y": [2, null]})", &data));
  check_failure(ppc_model_new(program, data, nullptr, &model), "y[2] is missing");
  check_failure(ppc_data_impute(data, "x"), "cannot impute x");
  require_success(ppc_data_impute(data, "y"));
  require_success(ppc_model_new(program, data, nullptr, &model));
  const char* name = nullptr;
  require_success(ppc_model_coordinate_name(model, 2, &name));
  CHECK(name == "y.2"s);

  const Scratch scratch;
  scratch.write("data.csv", "y\n1\nNA\n3\n");
  const std::string path = scratch.scratch_directory / "data.csv";
  const char* const file = path.c_str();
  ppc_data_options options;
  ppc_data_defaults(&options, sizeof options);
  options.drop_incomplete = true;
  require_success(ppc_data_read(program, &file, 1, &options, &data));
  require_success(ppc_model_new(program, data, nullptr, &model));
  check_contains(ppc_model_data_account(model), "1 incomplete row of 3 dropped");
  name = "y";
  options.imputed = &name;
  options.imputed_count = 1;
  require_success(ppc_data_read(program, &file, 1, &options, &data));
  require_success(ppc_model_new(program, data, nullptr, &model));
  CHECK(ppc_model_dimension(model) == 3);
}

TEST_CASE_FIXTURE(Normal, "C gives derivatives that match closed forms") {
  require_success(ppc_gradient(evaluator, 2, point.data(), &value, out.data()));
  CHECK(value == Approx(-5));
  CHECK((out[0] == Approx(4) && out[1] == Approx(9)));
  const Pair direction{1, 2};
  require_success(ppc_directional_derivative(evaluator, 2, point.data(), direction.data(), &value));
  CHECK(value == Approx(22));
  require_success(ppc_hessian_product(evaluator, 2, point.data(), direction.data(), out.data()));
  CHECK((out[0] == Approx(-18) && out[1] == Approx(-48)));
  std::array<double, 4> hessian{};
  require_success(ppc_hessian(evaluator, 2, point.data(), hessian.data()));
  for (int k = 0; k < 4; ++k) CHECK(hessian[k] == Approx(std::array{-2, -8, -8, -20}[k]));

  require_success(ppc_evaluator_new(model, PPC_WITH_CONSTANTS, 1, &evaluator));
  require_success(ppc_log_density(evaluator, 2, point.data(), &value));
  CHECK(value == Approx(-5 - std::log(2 * std::numbers::pi)));
  require_success(ppc_evaluator_new(model, PPC_WITHOUT_JACOBIAN, 2, &evaluator));
  require_success(ppc_gradient(evaluator, 2, point.data(), &value, out.data()));
  CHECK(out[1] == Approx(8));
}

TEST_CASE_FIXTURE(Normal, "C's names and shapes lead to the values") {
  CHECK(ppc_model_dimension(model) == 2);
  CHECK(ppc_model_column_count(model, PPC_TRANSFORMED_PARAMETERS) == 3);
  CHECK(ppc_model_variable_count(model) == 5);
  std::vector<double> values(ppc_model_column_count(model, PPC_GENERATED_QUANTITIES));
  CRng rng;
  require_success(ppc_rng_new(1, 0, &rng));
  require_success(ppc_generate(evaluator, 2, point.data(), rng, values.size(), values.data()));

  ppc_variable table;
  require_success(ppc_model_variable(model, 3, &table));
  CHECK((table.name == "table"s && table.block == PPC_GENERATED_QUANTITIES && table.is_integer));
  REQUIRE(std::vector(table.shape, table.shape + table.rank) == std::vector<std::int64_t>{2, 3});
  const std::size_t column = table.first_column + table.strides[1];
  const char* name = nullptr;
  require_success(ppc_model_column_name(model, column, &name));
  CHECK(name == "table.1.2"s);
  CHECK(values[column] == 2);

  const double noise = values.back();
  require_success(ppc_generate(evaluator, 2, point.data(), rng, values.size(), values.data()));
  CHECK(values.back() != noise);
}

TEST_CASE("C names the coordinates in the order of a point") {
  CModel model;
  compile(&model,
          "parameters { array[2, 3] matrix[2, 2] m; array[2, 2] tuple(real, array[2] vector[2]) t; }");
  CEvaluator evaluator;
  require_success(ppc_evaluator_new(model, 0, 1, &evaluator));
  std::vector<double> point(ppc_model_dimension(model));
  std::iota(point.begin(), point.end(), 0);
  std::vector<double> values(point.size());
  require_success(
      ppc_constrain(evaluator, point.size(), point.data(), PPC_PARAMETERS, values.size(), values.data()));
  const char* name = nullptr;
  for (std::size_t column = 0; column < values.size(); ++column) {
    const char* expected = nullptr;
    require_success(ppc_model_column_name(model, column, &expected));
    require_success(ppc_model_coordinate_name(model, static_cast<std::size_t>(values[column]), &name));
    CHECK(name == std::string(expected));
  }
  check_failure(ppc_model_coordinate_name(model, 44, &name), "must be below 44");
}

TEST_CASE("C gives the command line's version") {
  Workspace space;
  REQUIRE(space.shell("ppc --version") == 0);
  CHECK(space.out == "ppc "s + ppc_version() + '\n');
}

TEST_CASE_FIXTURE(Normal, "C constrains and unconstrains") {
  require_success(ppc_constrain(evaluator, 2, point.data(), PPC_PARAMETERS, 2, out.data()));
  CHECK(out == Pair{1, 1});
  require_success(ppc_unconstrain(evaluator, 2, Pair{7, 1}.data(), 2, point.data()));
  CHECK(point == Pair{7, 0});
  CData values;
  require_success(ppc_data_from_json(R"({"mu": 3})", &values));
  require_success(ppc_unconstrain_data(evaluator, values, 2, point.data()));
  CHECK(point == Pair{3, 0});
}

TEST_CASE_FIXTURE(Normal, "C distinguishes rejections from failures") {
  require_success(ppc_check_point(evaluator, 2, point.data()));
  point[1] = 3;
  require_success(ppc_gradient(evaluator, 2, point.data(), &value, out.data()));
  CHECK(value == -INFINITY);
  check_failure(ppc_check_point(evaluator, 2, point.data()), "variance", PPC_REJECTED);
  std::array<double, 3> values{};
  check_failure(ppc_constrain(evaluator, 2, point.data(), PPC_TRANSFORMED_PARAMETERS, 3, values.data()),
                "variance", PPC_REJECTED);
  check_failure(ppc_unconstrain(evaluator, 2, Pair{0, -1}.data(), 2, point.data()), "sigma", PPC_REJECTED);

  CProgram program;
  check_failure(ppc_program_from_source("model { x; }", "mine.stan", nullptr, &program), "mine.stan:1:");
  CHECK(!program);
}

TEST_CASE_FIXTURE(Normal, "C rejects null and wrongly sized arguments") {
  check_failure(ppc_gradient(nullptr, 2, point.data(), &value, out.data()), "`evaluator` is null");
  check_failure(ppc_gradient(evaluator, 2, nullptr, &value, out.data()), "`point` is null");
  check_failure(ppc_gradient(evaluator, 2, point.data(), nullptr, out.data()), "`value` is null");
  check_failure(ppc_gradient(evaluator, 2, point.data(), &value, nullptr), "`gradient` is null");
  check_failure(ppc_gradient(evaluator, 1, point.data(), &value, out.data()),
                "has 1 elements, but the model needs 2");
  check_failure(ppc_log_density(nullptr, 2, point.data(), &value), "`evaluator` is null");
  check_failure(ppc_hessian(evaluator, 1, point.data(), out.data()), "needs 4");
  check_failure(ppc_constrain(evaluator, 2, point.data(), PPC_TRANSFORMED_PARAMETERS, 2, out.data()),
                "needs 3");
  check_failure(ppc_generate(evaluator, 2, point.data(), nullptr, 2, out.data()), "`rng` is null");
  check_failure(ppc_evaluator_new(model, 0, 1, nullptr), "is null");
  check_failure(ppc_evaluator_new(model, 4, 1, &evaluator), "unknown flag");
  check_failure(ppc_evaluator_new(model, 0, 0, &evaluator), "at least one thread");
  const char* name = nullptr;
  check_failure(ppc_model_column_name(model, 10, &name), "must be below 10");
  check_failure(ppc_model_new(nullptr, nullptr, nullptr, &model), "`program` is null");
  CHECK(ppc_model_dimension(model) == 0);

  CData data;
  require_success(ppc_data_new(&data));
  const auto set = [&](std::vector<std::int64_t> shape, std::size_t count) {
    return ppc_data_set_reals(data, "y", shape.size(), shape.data(), count, nullptr);
  };
  check_failure(set({2, 3}, 2), "y has 2 elements, but its shape [2, 3] needs 6");
  check_failure(set({-1, -2}, 2), "axis of size -1");
  check_failure(set({1LL << 32, 1LL << 32}, 0), "has 0 elements");
  check_failure(set({}, 1), "`values` is null");
  require_success(set({0, 3}, 0));
}

TEST_CASE("C binds data from memory, and rebinds it") {
  CModel model;
  compile(&model, "data { matrix[2, 2] m; int k; } parameters { real x; } model { target += m[1, k] * x; }",
          R"({"m": [[1, 2], [3, 4]], "k": 1})");
  CData data;
  const std::array<std::int64_t, 2> shape{2, 2};
  const int k = 2;
  require_success(ppc_data_new(&data));
  require_success(ppc_data_set_reals(data, "m", 2, shape.data(), 4, std::array{5., 6., 7., 8.}.data()));
  CModel rebound;
  check_failure(ppc_model_with_data(model, data, 0, &rebound), "k");
  require_success(ppc_data_set_ints(data, "k", 0, nullptr, 1, &k));
  require_success(ppc_model_with_data(model, data, 0, &rebound));
  CHECK(compute_gradient_at_zero(rebound) == 6);
  CHECK(compute_gradient_at_zero(model) == 1);
}

TEST_CASE("C reads programs, includes and tables from files") {
  const Scratch space;
  space.write("parts/body.stan", "parameters { real x; } model { increment_log_prob(sum(y) * x); }");
  space.write("main.stan", "data { int N; vector[N] y; }\n#include body.stan");
  space.write("rows.csv", "label,y\na,1\nb,2.5\n");
  const std::string parts = space.scratch_directory / "parts";
  const std::string table = space.scratch_directory / "rows.csv";
  const std::array paths{parts.c_str(), table.c_str()};
  ppc_program_options options;
  ppc_program_defaults(&options, sizeof options);
  options.include_paths = paths.data();
  options.include_path_count = 1;
  CProgram program;
  CData data;
  CModel model;
  require_success(ppc_program_from_file((space.scratch_directory / "main.stan").c_str(), &options, &program));
  CHECK(contains_text(ppc_program_warnings(program), "increment_log_prob"));
  require_success(ppc_data_from_files(program, &paths[1], 1, &data));
  require_success(ppc_model_new(program, data, nullptr, &model));
  CHECK(compute_gradient_at_zero(model) == 3.5);
}

TEST_CASE("C's options may be from an earlier version, but not a later one") {
  CProgram program;
  require_success(
      ppc_program_from_source("transformed data { print(\"hello\"); }", "model.stan", nullptr, &program));
  std::string printed;
  ppc_model_options options{
      .print = [](void* user, const char* line) { *static_cast<std::string*>(user) += line; },
      .user = &printed};
  CModel model;
  check_failure(ppc_model_new(program, nullptr, &options, &model), "`_defaults`");
  ppc_model_defaults(&options, offsetof(ppc_model_options, print));
  require_success(ppc_model_new(program, nullptr, &options, &model));
  CHECK(printed.empty());
  options.size = sizeof options;
  require_success(ppc_model_new(program, nullptr, &options, &model));
  CHECK(printed == "hello");
  options.size += 8;
  check_failure(ppc_model_new(program, nullptr, &options, &model), "upgrade ppc");
}

TEST_CASE("C cancels transformed data that never end") {
  CCancel cancel;
  require_success(ppc_cancel_new(&cancel));
  ppc_model_options options;
  ppc_model_defaults(&options, sizeof options);
  options.cancel = cancel;
  options.user = cancel;
  options.print = [](void* flag, const char*) { ppc_cancel_raise(static_cast<ppc_cancel*>(flag)); };
  CProgram program;
  CModel model;
  require_success(
      ppc_program_from_source("transformed data { while (1) print(1); }", "model.stan", nullptr, &program));
  check_failure(ppc_model_new(program, nullptr, &options, &model), "cancelled", PPC_CANCELLED);
}

TEST_CASE("C supplies a host function with its derivative") {
  double scale = 3;
  const ppc_host_function weigh{"weigh",
                                [](void* user, const ppc_array* arguments, std::size_t, double* result,
                                   double* const* gradients) -> ppc_error* {
                                  const double x = arguments[1].values[0];
                                  if (x > 0)
                                    return ppc_error_new(x > 1 ? PPC_FAILED : PPC_REJECTED, "too far");
                                  if (x < 0) throw 1;
                                  const double weight = *static_cast<double*>(user) *
                                                        arguments[0].values[arguments[0].shape[0] - 1];
                                  *result = weight * x;
                                  if (gradients[1] != nullptr) gradients[1][0] = weight;
                                  return nullptr;
                                },
                                &scale};
  ppc_program_options options;
  ppc_program_defaults(&options, sizeof options);
  options.host_functions = &weigh;
  options.host_function_count = 1;
  CModel model;
  compile(&model,
          "functions { real weigh(vector w, real x); } parameters { real x; } model { target += 2 * "
          "weigh([1, 5]', x); }",
          "{}", &options);
  CHECK(compute_gradient_at_zero(model) == 30);

  CEvaluator evaluator;
  require_success(ppc_evaluator_new(model, 0, 1, &evaluator));
  const auto check = [&](double x) { return ppc_check_point(evaluator, 1, &x); };
  check_failure(check(1), "too far", PPC_REJECTED);
  check_failure(check(2), "too far");
  check_failure(check(-1), "exception");
}

TEST_CASE("C calls a program's functions") {
  CProgram program;
  require_success(ppc_program_from_source(R"(functions {
      tuple(vector, int) first_column(matrix m) { return (m[:, 1], cols(m)); }
      real near_rng(real x) { return normal_rng(x, 1e-9); } })",
                                          "model.stan", nullptr, &program));
  Handle<ppc_functions, ppc_functions_free> functions;
  Handle<ppc_results, ppc_results_free> results;
  require_success(ppc_functions_new(program, nullptr, &functions));
  const auto result = [&](std::size_t index) {
    ppc_array array{};
    require_success(ppc_results_get(results, index, &array));
    return std::vector(array.values, array.values + array.count);
  };

  const std::array<std::int64_t, 2> shape{2, 3};
  const std::array<double, 6> elements{1, 2, 3, 4, 5, 6};
  const ppc_array matrix{2, shape.data(), 6, elements.data()};
  require_success(ppc_functions_call(functions, "first_column", &matrix, 1, nullptr, &results));
  CHECK(ppc_results_count(results) == 2);
  CHECK(result(0) == std::vector{1., 4.});
  CHECK(result(1) == std::vector{3.});

  const ppc_array scalar{0, nullptr, 1, &elements[4]};
  check_failure(ppc_functions_call(functions, "first_column", &scalar, 1, nullptr, &results), "first_column");
  check_failure(ppc_functions_call(functions, "near_rng", &scalar, 1, nullptr, &results), "`rng` is null");
  CRng rng;
  require_success(ppc_rng_new(1, 0, &rng));
  require_success(ppc_functions_call(functions, "near_rng", &scalar, 1, rng, &results));
  CHECK(result(0).at(0) == Approx(5));
}

}  // namespace
}  // namespace ppc::test
