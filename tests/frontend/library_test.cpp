#include "compiler/frontend/library.h"

#include <doctest/doctest.h>

#include "compiler/frontend/types.h"
#include "tests/frontend/support.h"

namespace ppc::test {
namespace {

using namespace frontend;

constexpr stdlib::Source kSample[] = {{"sample.stan", R"(
/// Doubles.
@elementwise
real twice(real x) {
  return 2 * x;
}

@each(V W: vector row_vector, array[] real array[,] int)
@each(S: int, real)
tuple(V, W) pair(V Vs, W w,
                 S s) {
  return (Vs, w);
}

@vectorized
int pick_rng(real x, vector whole) {
  return 1;
}

@kernel(out)
void fill(real x, vector out);

void fills_argument(vector v) {
  fill(1, v);
}

real bad_body(real x) {
  return x +;
}

@nonsense
real bad_annotation(real x) {
  return x;
}

@internal
real uses_forms(real twice) {
  require(twice > 0, twice, "positive");
  return term(with_partials(ir_exp(frozen(twice)), twice, twice(1)));
}

@each(F N: one 1, two 2)
int F() {
  return N;
}
)"}};

TEST_CASE("the library loader") {
  Library library(kSample);
  const auto get_body_error = [&](const char* name) {
    return catch_error_message([&] { library.checked_body(*library.overloads(name).at(0)); });
  };
  const auto get_result_type = [&](const char* name, const std::vector<ast::Type>& arguments) {
    const std::optional<Match> match = best_match(library.overloads(name), arguments);
    return match ? to_string(match->result) : "none";
  };

  SUBCASE("@each gives every combination of whole words") {
    REQUIRE(library.overloads("pair").size() == 4);
    CHECK(format_signature(*library.overloads("pair").back()) ==
          "tuple(array[] real, array[,] int) pair(array[] real Vs, array[,] int w, real s)");
  }
  SUBCASE("@each can replace the name") {
    CHECK(library.overloads("one").size() == 1);
    CHECK(library.checked_body(*library.overloads("two").at(0)).span.text() == "{\n  return 2;\n}");
  }
  SUBCASE("broadcasting") {
    CHECK(get_result_type("twice", {array_of(kInt, 2)}) == "array[,] real");
    CHECK(get_result_type("pick_rng", {kInt, kVector}) == "int");
    CHECK(get_result_type("pick_rng", {kRowVector, kVector}) == "array[] int");
    CHECK(get_result_type("pick_rng", {kMatrix, kVector}) == "none");
    CHECK(get_result_type("pick_rng", {kReal, kRowVector}) == "none");
  }
  SUBCASE("visibility and comments") {
    CHECK(library.is_public("twice"));
    CHECK(!library.is_public("fill"));
    CHECK(!library.is_public("uses_forms"));
    CHECK(library.comment("twice") == "/// Doubles.\n");
  }
  SUBCASE("an error affects only its own function, and has its location in the file") {
    CHECK(get_body_error("bad_body").starts_with("sample.stan:28:13: error: expected an expression"));
    check_contains(get_body_error("bad_annotation"), "no annotation `@nonsense`");
    check_contains(get_body_error("fills_argument"), "whole local variable");
    CHECK(get_body_error("uses_forms") == "");
  }
}

TEST_CASE("every library function type-checks, and no two have one signature") {
  REQUIRE(!public_library_functions().empty());
  for (const std::string_view name : library_names()) {
    CHECK(catch_error_message([&] {
            for (const ast::Function* function : library_overloads(name)) {
              if (function->linkage == ast::Function::Linkage::Stan) (void)checked_body(*function);
              std::vector<ast::Type> types;
              types.reserve(function->arguments.size());
              for (const auto& argument : function->arguments) types.push_back(argument->type);
              CHECK_MESSAGE(find_library_function(name, types) == function, format_signature(*function));
            }
          }) == "");
  }
}

}  // namespace
}  // namespace ppc::test
