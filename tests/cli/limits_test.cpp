// A sanitizer reserves more address space than these allow.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
#include <doctest/doctest.h>

#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

TEST_CASE("a program that exceeds a limit is rejected with its cause, in a gigabyte and a few seconds") {
  const std::pair<std::string, const char*> cases[] = {
      {"parameters { vector[2000000000] v; }", "past the limit"},
      {"transformed data { vector[500000000] v; }", "not enough memory for a container"},
      {"parameters { vector[2000000] v; } model { v ~ std_normal(); }", "not enough memory"},
      {"functions { vector f(vector y) { return y - 1; } } parameters { real x; } model { target += "
       "solve_newton(f, rep_vector(x, 200000))[1]; }",
       "not enough memory for a system"},
      {"transformed data { array[1000000000, 1000000000, 0] real v; print(v); }", "past the limit"},
      {"model { target += " + std::string(100'000, '(') + "1" + std::string(100'000, ')') + "; }",
       "deeply nested"},
      {"functions { real f(real x) { return f(x) + 1; } } parameters { real x; } model { target += f(x); }",
       "recursion is too deep"},
      {"#include big.stan", "includes itself"}};
  Workspace workspace;
  for (const auto& test_case : cases) {
    workspace.write("big.stan", test_case.first);
    CHECK(workspace.shell("ulimit -v 1000000 && ulimit -t 10 && ppc run big.stan") == 1);
    CHECK_MESSAGE(contains_text(workspace.err, test_case.second), workspace.err);
  }
}

}  // namespace
}  // namespace ppc::test
#endif
