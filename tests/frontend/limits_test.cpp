#include "compiler/frontend/limits.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>

#include "ppc/model.h"
#include "support/stack.h"
#include "tests/frontend/support.h"

namespace ppc::test {
namespace {

using namespace frontend;

/// Returns `count` copies of `text`, each with `#` replaced by its index.
std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) {
    for (const char c : text) result += c == '#' ? std::to_string(i) : std::string(1, c);
  }
  return result;
}

TEST_CASE("deep nesting is an error and not a crash") {
  constexpr int kDeep = 20'000;
  for (const std::string& body :
       {"print(" + repeat("(", kDeep) + "1" + repeat(")", kDeep) + ");",
        "print(" + repeat("-", kDeep) + "1);", "print(1" + repeat("+1", kDeep) + ");",
        "print([1]" + repeat("'", kDeep) + ");", repeat("{", kDeep) + repeat("}", kDeep),
        repeat("if (1) ; else ", kDeep) + ";", repeat("tuple(int, ", kDeep)}) {
    check_contains(get_error_message("model { " + body + " }"), "too deeply nested");
  }
  CHECK(get_error_message("model { print(1" + repeat("+1", 900) + ");" + repeat("if (1) ; else ", 900) +
                          "; }") == "");
}

TEST_CASE("the deepest programs run on a thread with a small stack") {
  constexpr std::size_t kKilobytes =
      __has_feature(address_sanitizer) ? 4096 : 512;  // ASan's frames are larger.
  const auto evaluate_density = [](const std::string& size, const std::string& body) {
    // Destroyed outside the thread, since this binary links the tests' unoptimised copy of the AST's
    // destructor.
    std::optional<Program> program;
    return abi::call_on_new_stack(kKilobytes << 10U, [&] {
      program = Program::from_source("data { int n; vector[" + size +
                                     "] y; } parameters { real x; } model {" + body + "}");
      const Model model(*program, parse_json_data(R"({"y": [1]})", "data.json"));
      std::vector<double> gradient(1);
      return model.evaluator()->log_density_gradient(std::vector{1.0}, gradient);
    });
  };
  CHECK(evaluate_density("n" + repeat("+0", 990), "target += x" + repeat("+x", 990) + ";") == 991);
  CHECK(evaluate_density("n", "target += " + repeat("-", 900) + "x" + repeat("*x", 990) + ";") == 1);
  CHECK(evaluate_density("n", repeat("{", 490) + "target += x;" + repeat("}", 490)) == 1);
}

TEST_CASE("only the functions on a cycle of calls are recursive") {
  const ast::Program program = read_source(
      "functions { void a() { b(); } void b() { c(); } void c() { b(); d(); } void d() { g(); } void g() { "
      "g(); } }");
  std::string names;
  for (const auto& function : program.functions) names += function->recursive ? function->name : "";
  CHECK(names == "bcg");
}

TEST_CASE("types are limited, whether declared or made by an expression") {
  const auto collect_errors = [](std::size_t depth, std::size_t fields) {
    return std::vector{
        get_error_message("data { array[1" + repeat(",1", depth - 1) + "] real x; }"),
        get_error_message("data { " + repeat("tuple(int, ", depth) + "int" + repeat(")", depth) + " x; }"),
        get_error_message("model { print(" + repeat("{", depth) + "1" + repeat("}", depth) + "); }"),
        get_error_message("functions { void f(array[" + repeat(",", depth - 1) + "] real x) {} }"),
        get_error_message("functions { array[" + repeat(",", depth - 1) + "] real f() { reject(1); } }"),
        get_error_message("data { tuple(int" + repeat(", int", fields - 1) + ") x; }"),
        get_error_message("model { print((1" + repeat(", 1", fields - 1) + ")); }")};
  };
  for (const std::string& error : collect_errors(kMaxTypeDepth, kMaxFieldCount)) CHECK(error == "");
  for (const std::string& error : collect_errors(kMaxTypeDepth + 1, kMaxFieldCount + 1))
    check_contains(error, "a type is limited");
}

TEST_CASE("the overloads of one name are limited") {
  std::string functions;
  for (std::size_t k = 0; k <= kMaxOverloadCount; ++k) {
    functions += fmt::format("void f(array[{}] int a, array[{}] int b) {{}}", repeat(",", k % 20),
                             repeat(",", k / 20));
  }
  check_contains(get_error_message("functions {" + functions + "}"), "limited to 256 overloads");
}

TEST_CASE("warnings over the limit are counted") {
  const auto warnings = read_source("model {" + repeat("real x# = x#;", kMaxWarningCount + 7) + "}").warnings;
  CHECK(warnings.size() == kMaxWarningCount + 1);
  CHECK(warnings.back() == "note: 7 more warnings are not shown");
}

TEST_CASE("a real literal beyond the range of doubles becomes 0 or infinity") {
  const auto value = [](const std::string& literal) {
    const ast::Program program = read_source("model { real x = " + literal + "; }");
    const auto& declaration = std::get<ast::Declaration>(program.model.statements.front().node);
    return std::get<ast::RealLiteral>(declaration.initial->node).value;
  };
  CHECK(value("0." + repeat("0", 400) + "1") == 0);
  CHECK(std::isinf(value("1" + repeat("0", 400) + "e-1")));
}

TEST_CASE("the size of the source is limited, even that of an infinite file") {
  check_contains(get_error_message(std::string(kMaxSourceBytes + 1, ' ')), "limited to 4 MB");
  check_contains(catch_error_message([] { (void)read_program(read_source_file("/dev/zero"), {}); }),
                 "limited to 4 MB");
}

TEST_CASE_FIXTURE(IncludeDirectory, "includes are limited in depth, in number and in their total size") {
  for (std::size_t k = 1; k <= kMaxIncludeDepth; ++k) {
    write(fmt::format("once{}", k), fmt::format("#include once{}", k - 1));
    write(fmt::format("twice{}", k), fmt::format("#include twice{0} #include twice{0}", k - 1));
  }
  write("once0", "");
  write("twice0", "");
  CHECK(get_include_error("#include once63") == "");
  check_contains(get_include_error("#include once64"), "the limit is 64 levels");
  CHECK(get_include_error("#include twice5") == "");
  check_contains(get_include_error("#include twice40"), "limited to 10000 includes");
  write("twice0", "#" + std::string(kMaxSourceBytes / 16, ' '));
  check_contains(get_include_error("#include twice5"), "limited to 4 MB");
}

}  // namespace
}  // namespace ppc::test
