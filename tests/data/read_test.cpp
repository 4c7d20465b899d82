#include <doctest/doctest.h>

#include <cmath>
#include <limits>

#include "ppc/data.h"
#include "ppc/error.h"

namespace ppc {
namespace {

using Shape = std::vector<std::int64_t>;
using Reals = std::vector<double>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Returns the index and the reason of the only invalid element of `value`.
std::string describe_invalid_element(const DataValue& value) {
  REQUIRE(value.invalid_elements.size() == 1);
  return std::to_string(value.invalid_elements[0].position) + " " + value.invalid_elements[0].reason;
}

Data parse_json(std::string_view text) { return parse_json_data(text, "data.json"); }
Data parse_dump(std::string_view text) { return parse_r_dump(text, "data.R"); }

TEST_CASE("JSON arrays keep their shape, last index fastest") {
  Data data = parse_json(
      "\xEF\xBB\xBF"
      R"({"n": 3, "m": [[1, 2, 3], [4, 5, 6]], "none": [], "thin": [[], []]})");
  CHECK(data["n"].shape.empty());
  CHECK(data["n"].reals == Reals{3});
  CHECK(data["m"].shape == Shape{2, 3});
  CHECK(data["m"].reals == Reals{1, 2, 3, 4, 5, 6});
  CHECK(data["none"].shape == Shape{0});
  CHECK(data["thin"].shape == Shape{2, 0});
  for (const auto& [name, value] : data) CHECK(value.error_message.empty());
}

TEST_CASE("JSON numbers are rounded correctly") {
  Data data = parse_json(R"({"x": [0.1, 2.2250738585072011e-308, 9007199254740993.0, 1E+05, 1e-400],
                       "big": [1, 9007199254740993, -2]})");
  CHECK(data["x"].reals == Reals{0.1, 2.2250738585072011e-308, 9007199254740992.0, 1e5, 0});
  CHECK(data["x"].integers.empty());
  CHECK(data["big"].integers == Shape{1, 9007199254740993, -2});
}

TEST_CASE("JSON takes booleans, and infinities and NaN bare or quoted") {
  Data data = parse_json(
      R"({"x": [true, false, Infinity, -Infinity, "Inf", "-inf", "+Infinity"], "y": [NaN, "NaN"]})");
  CHECK(data["x"].reals == Reals{1, 0, kInfinity, -kInfinity, kInfinity, -kInfinity, kInfinity});
  CHECK(data["y"].error_message.empty());
  CHECK(std::isnan(data["y"].reals.at(0)));
  CHECK(std::isnan(data["y"].reals.at(1)));
}

TEST_CASE("JSON tuples are split into fields") {
  Data data = parse_json(R"({"t": [{"1": 1, "2": [2, 3]}, {"2": [5, 6], "1": 4}], "u": {"1": {"1": 7}}})");
  CHECK(data.size() == 3);
  CHECK(data["t.1"].shape == Shape{2});
  CHECK(data["t.1"].reals == Reals{1, 4});
  CHECK(data["t.2"].shape == Shape{2, 2});
  CHECK(data["t.2"].reals == Reals{2, 3, 5, 6});
  CHECK(data["u.1.1"].reals == Reals{7});
}

TEST_CASE("an invalid JSON variable names its element and does not affect the others") {
  Data data = parse_json(R"({"a": [1, 2, null], "b": [[1, 2], [3, "NA"]], "c": [[1, 2], [3]], "d": [[1], 2],
                       "e": [1, [2]], "t": [{"1": 1}, {"2": 2}], "q": "3", "fine": 1})");
  CHECK(describe_invalid_element(data["a"]) == "2 is missing (null)");
  CHECK(describe_invalid_element(data["b"]) == "3 is missing (NA)");
  CHECK(data["c"].error_message == "c[2] has 1 element, but those before it have 2");
  CHECK(data["d"].error_message.starts_with("d[2] is nested differently"));
  CHECK(data["e"].error_message.starts_with("e[2, 1] is nested differently"));
  CHECK(data["t.1"].error_message == "t.1 is not given in every element");
  CHECK(describe_invalid_element(data["q"]) == "0 is the text \"3\", not a number");
  CHECK(data["fine"].error_message.empty());
}

TEST_CASE("malformed JSON is rejected with its location") {
  CHECK_THROWS_WITH_AS(parse_json("{\"a\": 1,\n \"b\": [1 2]}"), doctest::Contains("data.json:2:10: error"),
                       Error);
  CHECK_THROWS_WITH_AS(parse_json(R"({"a": 1, "a": 2})"), doctest::Contains("a is given twice"), Error);
  CHECK_THROWS_WITH_AS(parse_json("[1]"), doctest::Contains("expected an object"), Error);
  CHECK_THROWS_WITH_AS(parse_json("{\"a\":" + std::string(100000, '[')), doctest::Contains("too deeply"),
                       Error);
  CHECK_THROWS_WITH_AS(parse_json(R"({"a": [1, 2,]})"), doctest::Contains("no comma after the last"), Error);
  CHECK_THROWS_WITH_AS(parse_json("// note\n{}"), doctest::Contains("comments"), Error);
  for (const char* array : {"[1,050, 2]", "[1,,2]", "[1, 2", "[1, 2,", "[1e, 2]", "[1, -]"}) {
    CAPTURE(array);
    CHECK_THROWS_AS(parse_json(std::string("{\"a\": ") + array + "}"), Error);
  }
  CHECK_THROWS_AS(parse_json(""), Error);
  CHECK_THROWS_WITH_AS((void)read_data("no/such.json"), doctest::Contains("no/such.json"), Error);
}

TEST_CASE("an R dump is read first index fastest") {
  Data data = parse_dump(R"(
    n<-2L  # a comment
    "m" <- structure(c(1, 4, 2, 5, 3, 6), .Dim = c(2L, 3L), dimnames = list(NULL, c("a", "b", "c")))
    cube <- structure(1:8, dim = c(2, 2, 2)); down = 1:-1
    y <- c(first = 0.5, `second one` = -1e-3, -Inf, TRUE)
    none <- integer(0))");
  CHECK(data["n"].shape.empty());
  CHECK(data["m"].shape == Shape{2, 3});
  CHECK(data["m"].reals == Reals{1, 2, 3, 4, 5, 6});
  CHECK(data["cube"].reals == Reals{1, 5, 3, 7, 2, 6, 4, 8});
  CHECK(data["down"].reals == Reals{1, 0, -1});
  CHECK(data["y"].reals == Reals{0.5, -1e-3, -kInfinity, 1});
  CHECK(data["none"].shape == Shape{0});
  for (const auto& [name, value] : data) CHECK(value.error_message.empty());
}

TEST_CASE("errors in an R dump name their element or location") {
  Data data = parse_dump(
      "m <- structure(c(1, NA, 3, 4), dim = c(2, 2))\nw <- structure(1:3, dim = 2:3)\nl <- list(1)");
  CHECK(describe_invalid_element(data["m"]) == "2 is missing (NA)");
  CHECK(data["w"].error_message == "w has 3 elements, but sizes [2, 3]");
  CHECK(data["l"].invalid_count == 1);
  CHECK_THROWS_WITH_AS(parse_dump("a <- c(1,\n 2x)"), doctest::Contains("data.R:2:2: error"), Error);
  CHECK_THROWS_AS(parse_dump("a <- c(1, 2"), Error);
  CHECK_THROWS_AS(parse_dump("a <- 1:1e300"), Error);
}

}  // namespace
}  // namespace ppc
