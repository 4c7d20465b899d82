// Calls library functions with empty, mismatched, negative, huge, NaN and infinite arguments. Each call must
// terminate, and have the same outcome at both optimisation levels.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ppc/error.h"
#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/library/overloads.h"

namespace ppc::test {
namespace {

using ast::Base;
using Int = std::int64_t;

constexpr std::size_t kMaxArgumentCount = 10;
constexpr double kHuge = 1e300;
constexpr double kTiny = 1e-300;

/// The containers are valid for most functions, as an ordered simplex or an identity matrix, until an extreme
/// value replaces their last element. Sizes depend on a parameter, so all trials share one compilation.
constexpr std::string_view kExtremeDeclarations = R"(functions {
  int round_up(real x) {
    int n = 0;
    while (n < x) n += 1;
    return n;
  }
  real perturb(real element, real x) { return x > 0.1 && x < 100 ? element + 1e-300 * x : x; }
  vector some_vector(int n, real x) {
    vector[n] v;
    for (i in 1:n) v[i] = 2.0 * i / (n * (n + 1));
    if (n > 0) v[n] = perturb(v[n], x);
    return v;
  }
  matrix some_matrix(int m, int n, real x) {
    matrix[m, n] A = add_diag(rep_matrix(0, m, n), 1);
    if (m * n > 0) A[m, n] = perturb(A[m, n], x);
    return A;
  }
  array[] int some_ints(int n, int last) {
    array[n] int v = rep_array(1, n);
    if (n > 0) v[n] = last;
    return v;
  }
}
data {
  int trials, arguments;
  array[trials, arguments] int ints, heights, widths, lengths;
  array[trials, arguments] real reals;
}
parameters {
  real which, trial;
  vector[arguments] x;
}
)";

/// Returns the declarations of the locals that the arguments are built from.
std::string declare_locals() {
  std::string text = "int t = round_up(trial);\n";
  for (std::size_t k = 1; k <= kMaxArgumentCount; ++k) {
    text += fmt::format("vector[heights[t, {0}]] v{0} = some_vector(heights[t, {0}], x[{0}]);\n", k);
    text += fmt::format(
        "matrix[rows(v{0}), widths[t, {0}]] m{0} = some_matrix(rows(v{0}), widths[t, {0}], x[{0}]);\n", k);
  }
  return text;
}

std::string make_extreme_argument(const ast::Type& type, std::size_t position, bool data_only) {
  REQUIRE(position <= kMaxArgumentCount);
  const auto from = [&](std::string_view table) { return fmt::format("{}[t, {}]", table, position); };
  std::string real = data_only ? from("reals") : fmt::format("x[{}]", position);
  std::string vector =
      data_only ? fmt::format("some_vector({}, {})", from("heights"), real) : fmt::format("v{}", position);
  if (type.array_rank == 1 && type.base == Base::Real) return fmt::format("to_array_1d({})", vector);
  if (type.array_rank == 1 && type.base == Base::Int) {
    return fmt::format("some_ints({}, {})", from("heights"), from("ints"));
  }
  if (type.array_rank > 0) {
    const std::string element = make_extreme_argument({type.base, type.array_rank - 1}, position, data_only);
    return fmt::format("rep_array({}, {})", element, type.array_rank > 2 ? "1" : from("lengths"));
  }
  switch (type.base) {
    case Base::Int: return from("ints");
    case Base::Vector: return vector;
    case Base::RowVector: return vector + "'";
    case Base::Matrix:
      return data_only ? fmt::format("some_matrix({}, {}, {})", from("heights"), from("widths"), real)
                       : fmt::format("m{}", position);
    default: return real;
  }
}

/// Each trial has a size that most containers share, and makes about one argument in three extreme.
Data draw_trials(Int trials, Rng& rng) {
  constexpr Int kLargeInt = 9'000'000'000'000'000'000;
  const auto pick = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[rng() % choices.size()];
  };
  Data data{{"trials", {.reals = {static_cast<double>(trials)}}},
            {"arguments", {.reals = {kMaxArgumentCount}}}};
  const auto append = [&]<class T>(const std::string& name, T value) {
    data[name].shape = {trials, kMaxArgumentCount};
    data[name].reals.push_back(static_cast<double>(value));
    if constexpr (std::is_integral_v<T>) data[name].integers.push_back(value);
  };
  for (Int trial = 0; trial < trials; ++trial) {
    const Int size = pick({0, 1, 2, 3, 7, 13});
    for (std::size_t k = 0; k < kMaxArgumentCount; ++k) {
      for (const char* name : {"heights", "widths", "lengths"}) {
        append(name, rng() % 8 > 0 ? size : pick({Int{0}, Int{1}, size + 1}));
      }
      append("ints", rng() % 3 > 0
                         ? pick({Int{1}, Int{2}, size})
                         : pick({Int{0}, Int{-1}, Int{1} << 41, Int{1} << 62, kLargeInt, -kLargeInt}));
      append("reals", rng() % 3 > 0
                          ? pick({0.25, 0.5, 1.0, 20.0})
                          : pick({0.0, -1.0, kTiny, kHuge, -kHuge, HUGE_VAL, -HUGE_VAL, 0.0 + NAN}));
    }
  }
  return data;
}

/// Returns whether `point` gives a result: a draw, or a log density above minus infinity.
bool succeeds(Evaluator& evaluator, const LibraryCall& library_call, std::span<const double> point) {
  std::vector<double> output(point.size());
  Rng rng(1, 0);
  try {
    if (library_call.function->name.ends_with("_rng")) return !evaluator.generate(point, rng, output);
    return evaluator.log_density_gradient(point, output) > -HUGE_VAL;
  } catch (const Error& error) {
    CHECK_MESSAGE((error.get_diagnostics().front().code != DiagnosticCode::Internal),
                  std::string(error.what()));
    return false;
  }
}

/// Adds the result of `succeeds` in each trial to `outcomes`.
void run_trials(std::span<const LibraryCall> calls, Int trials, Rng& rng, std::set<bool>& outcomes) {
  const Program program = Program::from_source(std::string(kExtremeDeclarations) +
                                               format_calling_blocks(calls, declare_locals()));
  const Data data = draw_trials(trials, rng);
  const auto unoptimized = Model(program, data, {.optimize = false}).evaluator();
  const auto optimized = Model(program, data).evaluator();
  optimized->skip_generations(1'000'000);
  for (std::size_t k = 0; k < calls.size(); ++k) {
    for (Int trial = 0; trial < trials; ++trial) {
      const auto row = [&](const auto& table) {
        return std::span(table).subspan(trial * kMaxArgumentCount, calls[k].function->arguments.size());
      };
      std::vector point{static_cast<double>(k + 1), static_cast<double>(trial + 1)};
      std::ranges::copy(row(data.at("reals").reals), std::back_inserter(point));
      point.resize(2 + kMaxArgumentCount);
      INFO(calls[k].call, fmt::format(" with reals {}, ints {}, heights {}, widths {}",
                                      row(data.at("reals").reals), row(data.at("ints").integers),
                                      row(data.at("heights").integers), row(data.at("widths").integers)));
      const bool is_success = succeeds(*unoptimized, calls[k], point);
      const bool agree = is_success == succeeds(*optimized, calls[k], point);
      outcomes.insert(is_success);
      // Near the limits of the double range, the order of operations determines whether a result overflows.
      const auto is_near_range_limit = [](double x) { return std::abs(x) == kHuge || x == kTiny; };
      CHECK((agree || std::ranges::any_of(point, is_near_range_limit)));
    }
  }
}

/// Tests one overload each of at most `count` functions, chosen by the seed.
void test_functions(std::size_t count) {
  constexpr Int kTrials = 60;
  Rng rng(doctest::getContextOptions()->rand_seed, 0);
  std::vector<LibraryCall> calls = make_library_calls(make_extreme_argument);
  std::ranges::shuffle(calls, rng);
  // The beta-binomial cdfs take a second to reach their term limit at a huge count.
  std::set<std::string> selected;
  std::erase_if(calls, [&](const LibraryCall& library_call) {
    const std::string& name = library_call.function->name;
    const bool is_slow = name.starts_with("beta_") && name.contains("binomial") && name.ends_with("cdf");
    return is_slow || selected.size() == count || !selected.insert(name).second;
  });
  std::set<bool> outcomes;
  for (const std::span<const LibraryCall> batch : split_into_batches(calls))
    run_trials(batch, kTrials, rng, outcomes);
  // The two levels would agree trivially if no call ran, or if all failed.
  CHECK(outcomes.size() == 2);
}

TEST_CASE("no argument crashes a sample of library functions") { test_functions(80); }

TEST_CASE("no argument crashes any library function" * doctest::skip()) { test_functions(SIZE_MAX); }

}  // namespace
}  // namespace ppc::test
