#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/pipeline.h"
#include "ppc/random.h"

namespace ppc::test {
namespace {

using ir::Op;
using Limits = std::numeric_limits<double>;

/// Applies an operation in a vector loop. A bound argument lets the compiler use its range.
std::vector<double> apply_in_vectors(Op op, const std::vector<double>& arguments, int width,
                                     ir::Array::State state) {
  auto array = std::make_shared<ir::Array>(ir::Type::Real);
  REQUIRE(array->resize(std::ssize(arguments)));
  std::ranges::copy(arguments, array->reals());
  array->freeze(state);

  ir::Module module;
  ir::Function& function = module.functions.emplace_back("apply");
  ir::Value out = function.add_buffer_param(ir::Type::Real);
  ir::Builder b(function);
  b.loop(b.integer(array->size), [&](ir::Value i) {
    b.store(out, i, b.apply(op, {b.load(module.global(function, array), i)}, ir::Tolerance::Relative));
  });

  std::vector<double> results(arguments.size());
  abi::Span span{results.data(), std::ssize(results)};
  abi::Slot slot{.span = &span};
  abi::Context context;
  REQUIRE(compile(std::move(module), {.vector_width = width}).run(context, &slot) == abi::Status::Ok);
  return results;
}

double units_in_last_place(double actual, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(rounded) || std::isnan(actual))
    return std::isnan(rounded) == std::isnan(actual) ? 0 : Limits::infinity();
  if (actual == rounded) return 0;
  const double unit = std::nextafter(std::abs(rounded), Limits::infinity()) - std::abs(rounded);
  return std::isinf(rounded) ? Limits::infinity() : static_cast<double>(std::abs(actual - exact) / unit);
}

void check_accuracy(Op op, long double (*exact)(long double), const std::vector<double>& arguments) {
  for (const int width : {2, 4, 8}) {
    for (const auto state : {ir::Array::State::ReadOnly, ir::Array::State::Bound}) {
      const std::vector<double> results = apply_in_vectors(op, arguments, width, state);
      for (std::size_t k = 0; k < arguments.size(); ++k) {
        if (units_in_last_place(results[k], exact(arguments[k])) <= 2) continue;
        FAIL("at ", arguments[k], " and width ", width, " the result is ", results[k]);
      }
    }
  }
}

std::vector<double> uniform(double low, double high) {
  Rng rng(1, 0);
  std::vector<double> values(20001);
  for (double& x : values) x = std::uniform_real_distribution(low, high)(rng);
  return values;
}

/// Both signs, every magnitude and every special value.
std::vector<double> everything() {
  std::vector<double> values = uniform(-1075, 1024);
  for (double& x : values) x = std::exp2(x);
  values.insert(values.end(), {0, 1, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(),
                               Limits::quiet_NaN()});
  for (const double x : std::vector(values)) values.push_back(-x);
  return values;
}

}  // namespace

TEST_CASE("vector exp is within two units in the last place") {
  for (const auto& arguments : {everything(), uniform(-750, 712), uniform(-2, 2)})
    check_accuracy(Op::Exp, expl, arguments);
}

TEST_CASE("vector log is within two units in the last place") {
  for (const auto& arguments : {everything(), uniform(0.3, 3), uniform(0.999, 1.001)})
    check_accuracy(Op::Log, logl, arguments);
}

TEST_CASE("vector log1p is within two units in the last place") {
  for (const auto& arguments : {everything(), uniform(-1, 3), uniform(-0.5, 1), uniform(-1e-9, 1e-9)}) {
    check_accuracy(Op::Log1p, log1pl, arguments);
  }
}

}  // namespace ppc::test
