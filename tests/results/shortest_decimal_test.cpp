#include "runtime/storage/shortest_decimal.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "ppc/random.h"

namespace ppc::storage {
namespace {

std::string format_fields(std::span<const double> values) {
  std::string text(values.size() * kMaxFieldWidth, ' ');
  text.resize(format_shortest_fields(text.data(), values) - text.data());
  return text;
}

TEST_CASE("the shortest fields are those of fmt") {
  Rng rng(1, 0);
  for (int row = 0; row < 2000; ++row) {
    std::vector<double> values;
    for (int i = 0; i <= row % 20; ++i) {
      const int exponent = static_cast<int>(rng() % 70) - 40;
      const std::uint64_t significand = rng() >> 11U | std::uint64_t{1} << 52U;
      const unsigned zero_count = rng() % 53;  // Short significands give ties, integers and powers of two.
      const double short_decimal = static_cast<double>(rng() % 1000 + 1) / std::pow(10, rng() % 14);
      values.append_range(std::array{std::ldexp(significand, exponent - 52),
                                     -std::ldexp(significand >> zero_count << zero_count, exponent - 52),
                                     short_decimal, std::nextafter(short_decimal, 0),
                                     -std::nextafter(short_decimal, 1e9)});
    }
    REQUIRE(format_fields(values) == fmt::format("{},", fmt::join(values, ",")));
  }
}

TEST_CASE("special values have their usual fields") {
  using Limits = std::numeric_limits<double>;
  CHECK(format_fields(std::array{0.0, -0.0, -Limits::quiet_NaN(), -Limits::infinity(), -0x1p31, 1e16,
                                 Limits::denorm_min(), -Limits::min()}) ==
        "0,-0,nan,-inf,-2147483648,1e+16,5e-324,-2.2250738585072014e-308,");
  CHECK(format_fields({}).empty());
}

}  // namespace
}  // namespace ppc::storage
