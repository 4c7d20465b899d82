#include "ppc/functions.h"

#include <doctest/doctest.h>

#include "ppc/error.h"
#include "ppc/random.h"

namespace ppc {
namespace {

constexpr auto kSource = R"(functions {
  real half(real x) { return x / 2; }
  int half(int n) { return n %/% 2; }
  vector times(matrix m, vector v) { return m * v; }
  matrix flip(matrix m) { return m'; }
  int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
  tuple(real, array[] int) split(tuple(int, real) t) { return (t.2, linspaced_int_array(t.1, 1, t.1)); }
  real coin_rng() { return uniform_rng(0, 1); }
  void greet(int n) { print("hello ", n); }
  real third(vector v) { return v[3]; }
  real total(vector v) { return sum(v); }
  real total(row_vector v) { return sum(v); }
  void add_lp(real x) { target += x; }
})";

DataValue make_scalar(double x) { return {.reals = {x}}; }

struct Caller {
  std::vector<DataValue> operator()(std::string_view name, const std::vector<DataValue>& arguments) {
    return functions.call(name, arguments, rng);
  }

  std::string printed;
  Functions functions{Program::from_source(kSource),
                      {.print = [this](std::string_view line) { printed += line; }}};
  Rng rng{1, 1};
};

using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

TEST_CASE("a host calls functions with scalars, containers and tuples") {
  Caller call;
  const DataValue matrix{.shape = {2, 3}, .reals = {1, 2, 3, 4, 5, 6}};
  CHECK(call("times", {matrix, {.shape = {3}, .reals = {1, 0, -2}}})[0].reals == Reals{-5, -8});
  const DataValue flipped = call("flip", {matrix})[0];
  CHECK(flipped.shape == Integers{3, 2});
  CHECK(flipped.reals == Reals{1, 4, 2, 5, 3, 6});
  CHECK(call("flip", {{.shape = {0, 2}}})[0].shape == Integers{2, 0});
  CHECK(call("factorial", {make_scalar(20)})[0].integers == Integers{2432902008176640000});
  const std::vector<DataValue> parts = call("split", {make_scalar(3), make_scalar(0.25)});
  CHECK(parts[0].reals == Reals{0.25});
  CHECK(parts[1].integers == Integers{1, 2, 3});
  CHECK(call("greet", {make_scalar(4)}).empty());
  CHECK(call.printed == "hello 4");
}

TEST_CASE("integer values select the overload for ints") {
  Caller call;
  CHECK(call("half", {make_scalar(5)})[0].reals == Reals{2});
  CHECK(call("half", {make_scalar(5.5)})[0].reals == Reals{2.75});
}

TEST_CASE("a called function draws from the host's stream") {
  Caller call;
  const Reals first = call("coin_rng", {})[0].reals;
  CHECK(call("coin_rng", {})[0].reals != first);
  call.rng = Rng(1, 1);
  CHECK(call("coin_rng", {})[0].reals == first);
}

TEST_CASE("an invalid or failing call reports the cause") {
  Caller call;
  const DataValue pair{.shape = {2}, .reals = {1, 2}};
  using doctest::Contains;
  CHECK_THROWS_WITH_AS(call("absent", {}), Contains("no function `absent`"), Error);
  CHECK_THROWS_WITH_AS(call("factorial", {make_scalar(0.5)}), Contains("no overload of `factorial`"), Error);
  CHECK_THROWS_WITH_AS(call("total", {pair}), Contains("several overloads"), Error);
  CHECK_THROWS_WITH_AS(call("third", {pair}), Contains("model.stan:10:"), Error);
  CHECK_THROWS_WITH_AS(call("third", {{.shape = {3}, .reals = {1}}}), Contains("has 1 elements"), Error);
  CHECK_THROWS_WITH_AS(call("add_lp", {make_scalar(1)}), Contains("changes the target"), Error);
}

}  // namespace
}  // namespace ppc
