#include <doctest/doctest.h>
#include <fmt/format.h>
#include <malloc.h>

#include <sstream>
#include <thread>

#include "ppc/error.h"
#include "ppc/methods.h"
#include "support/memory_budget.h"
#include "support/stack.h"
#include "tests/support/models.h"
#include "tests/support/scratch.h"

namespace ppc {
namespace {

using doctest::Contains;

double evaluate_at_origin(const std::string& source, ModelOptions options = {}) {
  const Model model = test::make_model(source, "{}", std::move(options));
  std::vector<double> point(model.dimension());
  return model.evaluator()->log_density_gradient(std::vector(point), point);
}

TEST_CASE("a container over the size limit is rejected in every block") {
  for (const char* source :
       {"transformed data { vector[2000000000] v; }", "parameters { vector[2000000000] v; }",
        "parameters { vector[3] v; } model { target += sum(segment(v, 2, 2000000000)); }",
        "generated quantities { array[100000, 100000] tuple(real, real) v; }",
        "parameters { real x; } model { vector[2000000000] v; v[x > 0 ? 1 : 2] = x; target += v[2]; }"}) {
    CHECK_THROWS_WITH_AS(evaluate_at_origin(source), Contains("past the limit"), Error);
  }
}

TEST_CASE("a slice whose length or end overflows is out of range") {
  for (const char* slice : {"v[2:-big - 1]", "segment(v, big, 2)"}) {
    for (const bool optimize : {false, true}) {
      const std::string source = fmt::format(
          "transformed data {{ int m = 2147483647; int big = 2 * m * m + 4 * m + 1; }} parameters {{ "
          "vector[3] v; }} model {{ target += sum({}); }}",
          slice);
      CHECK_THROWS_WITH_AS(evaluate_at_origin(source, {.optimize = optimize}), Contains("out of range"),
                           Error);
    }
  }
}

TEST_CASE("a huge chain or path count is rejected before any allocation") {
  const Model model = test::make_model("parameters { real x; } model { x ~ std_normal(); }");
  RunOptions run;
  run.chains = 2'000'000'000;
  CHECK_THROWS_WITH_AS((void)sample_posterior(model, run), Contains("at most 1000"), Error);
  CHECK_THROWS_WITH_AS((void)pathfinder(model, {.paths = run.chains}), Contains("at most 1000"), Error);
}

TEST_CASE("a selection whose size overflows is rejected") {
  CHECK_THROWS_WITH_AS(
      evaluate_at_origin("transformed data { array[4194304] int i = rep_array(1, 4194304); } "
                         "parameters { array[1, 1, 1] real a; } model { print(a[i, i, i]); }"),
      Contains("past the limit"), Error);
}

TEST_CASE("sizes that overflow to 0 are rejected wherever a container is stored") {
  const std::string functions = R"(functions {
    array[,,] real same(array[,,] real a, int n) { return n == 0 ? a : same(a, n - 1); }
    array[,,] real grown(real x, int n) { if (n > 1) return grown(x, n - 1); return rep_array(x, 4194304, 2097152, 2097152); }
    vector rate(real t, vector y, array[,,] real a) { return y * a[2, 2, 2]; } }
    parameters { real x; })";
  for (const char* use :
       {"array[n, m, m] real a; a[x > 0 ? 2 : 3, 2, 2] = x; target += a[2, 2, 2];",
        "array[n, m, m] real a = rep_array(x, n, m, m); a[x > 0 ? 2 : 3, 2, 2] = 1; target += a[2, 2, 2];",
        "target += (x > -1 ? rep_array(x, n, m, m) : {{{x}}})[2, 2, 2];",
        "target += same(rep_array(x, n, m, m), 1)[2, 2, 2];", "target += grown(x, 2)[2, 2, 2];",
        "target += ode_rk45(rate, [1]', 0, {1}, rep_array(x, n, m, m))[1, 1];"}) {
    for (const bool optimize : {false, true}) {
      CAPTURE(use);
      CHECK_THROWS_WITH_AS(
          evaluate_at_origin(
              fmt::format("{} model {{ int n = 4194304; int m = 2097152; {} }}", functions, use),
              {.optimize = optimize}),
          Contains("past the limit"), Error);
    }
  }
}

TEST_CASE("the memory limit is the lowest of a process's cgroups and their ancestors") {
  const test::Scratch root;
  root.write("job/memory.max", "3000\n");
  root.write("job/step/memory.max", "max\n");
  root.write("memory/memory.limit_in_bytes", "5000\n");
  root.write("memory/box/memory.limit_in_bytes", "2000\n");
  const auto get_limit = [&](const char* text) {
    std::istringstream membership(text);
    return abi::read_cgroup_memory_limit(membership, root.scratch_directory);
  };
  CHECK(get_limit("0::/job/step\n") == 3000);
  CHECK(get_limit("5:cpu:/job\n4:memory:/box\n0::/\n") == 2000);
  CHECK(get_limit("4:memory:/seen/only/from/outside\n") == 5000);
  CHECK(get_limit("0::/\n") == SIZE_MAX);
}

// ThreadSanitizer records the full stack of every allocation, and here each stack is deep and distinct.
TEST_CASE("calls that double at each level are rejected" * doctest::skip(__has_feature(thread_sanitizer))) {
  for (const char* innermost : {"return sin(x);", "return x;"}) {
    std::string source = fmt::format("functions {{ real f0(real x) {{ {} }}", innermost);
    for (int k = 1; k <= 60; ++k)
      source += fmt::format("real f{0}(real x) {{ return f{1}(f{1}(x)); }}", k, k - 1);
    CHECK_THROWS_WITH_AS(evaluate_at_origin(source + "} parameters { real x; } model { target += f60(x); }"),
                         Contains("operations"), Error);
  }
}

TEST_CASE("infinite recursion is an error, however small the thread's stack") {
  const auto recurse = [] {
    evaluate_at_origin(
        "functions { real f(real x) { return 1 + f(x + 1); } } parameters { real x; } model { target += "
        "f(x); }");
  };
  for (const std::size_t kilobytes : {512, 8192}) {
    CHECK_THROWS_WITH_AS(abi::call_on_new_stack(kilobytes << 10U, recurse), Contains("recursion is too deep"),
                         Error);
  }
}

TEST_CASE("a small function recurses five thousand deep") {
  for (const bool optimize : {false, true}) {
    CHECK(evaluate_at_origin("functions { real f(real x, int n) { return n == 0 ? x : 1 + f(x, n - 1); } } "
                             "parameters { real x; } model { target += f(x, 5000); }",
                             {.optimize = optimize}) == 5000);
  }
}

TEST_CASE("recursion takes memory for its depth, not for each call") {
  const Model model = test::make_model(
      "functions { real fib(real x) { return x < 2 ? x : fib(x - 1) + fib(x - 2); } } parameters { real x; } "
      "model { target += fib(x); }");
  const auto evaluator = model.evaluator();
  evaluator->log_density(std::vector{2.0}, {});
  const auto get_allocated_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = get_allocated_bytes();
  CHECK(evaluator->log_density(std::vector{27.0}, {}) == 196418);
  CHECK(get_allocated_bytes() < before + 1'000'000);
}

TEST_CASE("a long chain of values compiles for a thread with a small stack") {
  std::string source = "parameters { real x; } model { real s = 0.5; real t = x;";
  for (int k = 0; k < 20'000; ++k) source += "t += x;";
  CHECK(abi::call_on_new_stack(std::size_t{1} << 20U,
                               [&] { return evaluate_at_origin(source + "target += t + s; }"); }) == 0.5);
}

TEST_CASE("a frame that the thread's stack cannot hold is an error") {
  std::string source = "parameters { real x; } model {";
  for (int k = 0; k < 20'000; ++k) source += fmt::format("real a{0} = x; a{0} *= x; target += a{0};", k);
  const Model model = test::make_model(source + "}", "{}", {.optimize = false});
  const auto evaluate = [&] { return model.evaluator()->log_density(std::vector{0.5}, {}); };
  CHECK(evaluate() == 5000);
  CHECK_THROWS_WITH_AS(abi::call_on_new_stack(std::size_t{256} << 10U, evaluate), Contains("too small"),
                       Error);
}

TEST_CASE("nesting that arises only in lowering is rejected") {
  const std::string model = "} parameters { real x; } model { target += f0(x); }";
  std::string returns = "functions { real f0(real x) {";
  for (int k = 0; k < 5000; ++k) returns += "if (x > 1) return x;";
  CHECK_THROWS_WITH_AS(evaluate_at_origin(returns + "return 0; }" + model), Contains("nest past the limit"),
                       Error);

  std::string calls = "functions { real f100(real x) { return x; }";
  for (int k = 0; k < 100; ++k)
    calls += fmt::format("real f{}(real x) {{ return {:->900}f{}(x); }}", k, "", k + 1);
  CHECK_THROWS_WITH_AS(evaluate_at_origin(calls + model), Contains("nests too deeply"), Error);
}

TEST_CASE("cancelling stops an infinite or very long loop, wherever it runs") {
  for (const char* source :
       {"transformed data { while (1) {} }", "parameters { real x; } model { while (1) {} }",
        // The tape for these iterations has 2^64 elements, which must not overflow to 0.
        "parameters { real x; } model { real s = x; for (i in 1:65536) for (j in 1:65536) for (k in 1:65536) "
        "for (l in 1:65536) s = exp(-s); target += s; }",
        "parameters { real x; } model { while (x < 1) target += x; }",
        "parameters { real x; } model { for (i in 1:10000000) target += hypergeometric_2F1(1, 1, 2, 0.9999 + "
        "1e-12 * (i + x)); }",
        "parameters { real x; } model { real s = x; for (i in 1:2000000000) for (j in 1:2000000000) s = "
        "cos(s); target += s > 0; }"}) {
    for (const bool optimize : {false, true}) {
      INFO(source);
      std::atomic<bool> cancel = false;
      const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        cancel = true;
      });
      CHECK_THROWS_AS(evaluate_at_origin(source, {.optimize = optimize, .cancel = &cancel}), Cancelled);
    }
  }
}

}  // namespace
}  // namespace ppc
