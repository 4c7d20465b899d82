#include "runtime/data/input.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <numeric>

#include "ppc/error.h"
#include "runtime/data/formats.h"
#include "runtime/data/records.h"
#include "tests/data/support.h"

namespace ppc::test {
namespace {

constexpr int kCount = 3000;

/// Returns the integers from 0, separated by white space of various lengths.
std::string format_sequence(std::string_view separator) {
  std::string text = "0";
  for (int k = 1; k < kCount; ++k) text += fmt::format("{}{:{}}", separator, k, k % 500 == 0 ? k : 1);
  return text;
}

TEST_CASE_FIXTURE(DataFiles, "a file is parsed identically at any window size") {
  add("y.json", "\xEF\xBB\xBF{\"y\": [" + format_sequence(",") + "]}");
  add("y.R", "y <- c(" + format_sequence(",") + ") # The end");
  add("y.csv", format_sequence("\r\n"));
  add("bad.json", "{\"y\": [" + format_sequence(",\n") + ", x]}");
  std::vector<double> expected(kCount);
  std::iota(expected.begin(), expected.end(), 0);
  for (const std::size_t window : {1, 2049, 2050, 5000}) {
    CAPTURE(window);
    data::Input json(sources.files[0], window);
    CHECK(read_json(json).at("y").reals == expected);
    data::Input dump(sources.files[1], window);
    CHECK(read_r_dump(dump).at("y").reals == expected);
    data::Input table(sources.files[2], window);
    std::vector<double> cells;
    for (data::Records rows(table, ','); rows.read_next_row();)
      cells.push_back(std::stod(std::string(rows.get_cells()[0])));
    CHECK(cells == expected);
    data::Input bad(sources.files[3], window);
    CHECK_THROWS_WITH_AS((void)read_json(bad), doctest::Contains("bad.json:3000:7: error"), Error);
  }
}

TEST_CASE_FIXTURE(DataFiles, "a file that changes while it is read is rejected") {
  add("y.json", "{\"y\": [" + format_sequence(",") + "]}");
  const std::filesystem::path& file = sources.files[0];
  data::Input input(file, 100);
  SUBCASE("truncated") { std::filesystem::resize_file(file, 200); }
  SUBCASE("rewritten at the same length") {
    std::filesystem::last_write_time(file, std::filesystem::last_write_time(file) + std::chrono::seconds(1));
  }
  CHECK_THROWS_WITH_AS((void)read_json(input), doctest::Contains("changed while it was being read"), Error);
}

TEST_CASE("a short file cannot demand unbounded time or memory") {
  const auto check_dump_error = [](const std::string& text, const char* expected) {
    CHECK_THROWS_WITH_AS((void)parse_r_dump(text, "data.R"), doctest::Contains(expected), Error);
  };
  check_dump_error("y <- 1:1000000000", "limited to 100000000 elements");
  check_dump_error("x <- 1:2; y <- double(99999999)", "limited to 100000000 elements");
  check_dump_error("y <- structure(1, dim = 1:65)", "the limit is 64 levels");
  std::string calls = "y <- ";
  for (int k = 0; k < 1000; ++k) calls += "c(";
  check_dump_error(calls, "the limit is 64 levels");
  CHECK_THROWS_WITH_AS((void)parse_json_data("{\"" + std::string(1001, 'a') + "\": 1}", "data.json"),
                       doctest::Contains("limited to 1000 bytes"), Error);
}

TEST_CASE("text after a NUL byte is not ignored") {
  using namespace std::string_view_literals;
  CHECK_THROWS_WITH_AS((void)parse_json_data("{\"a\": 1}\0{\"b\": 2}"sv, "data.json"),
                       doctest::Contains("goes on after"), Error);
}

TEST_CASE_FIXTURE(DataFiles, "NaN is not a level unless it is listed") {
  add("g.csv", "g\nlow\nNaN\n");
  sources.codings = {{"g"}};
  check_contains(bind("array[2] int g;", "g"), "g[2] is missing (NaN)");
  sources.codings = {{"g", {"low", "NaN"}}};
  CHECK(bind("array[2] int g;", "g") == "[1,2]");
}

}  // namespace
}  // namespace ppc::test
