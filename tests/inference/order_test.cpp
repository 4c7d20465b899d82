#include "runtime/diagnostics/order.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "ppc/random.h"

namespace ppc::diagnostics {
namespace {

TEST_CASE("sorting draws keeps their indices, whatever their tails and ties") {
  Rng rng(1, 0);
  for (const std::size_t count : {1, 127, 128, 3001}) {
    for (const double power : {0.0, 1.0, 9.0, 99.0}) {
      for (const double first : {0.5, 1e300, HUGE_VAL, std::nan("")}) {
        std::vector<double> draws{first};
        while (draws.size() < count)
          draws.push_back(std::pow(static_cast<double>(rng() % 2001) - 1000, power));
        std::vector<double> expected = draws;
        std::erase_if(expected, [](double x) { return std::isnan(x); });
        std::ranges::sort(expected);
        const Sorted sorted = sort(draws);
        REQUIRE(std::ranges::equal(sorted, expected, {}, &Indexed::value));
        std::vector<bool> is_seen(count);
        REQUIRE(std::ranges::all_of(sorted, [&](const Indexed& draw) {
          const bool is_new = !is_seen[draw.index];
          is_seen[draw.index] = true;
          return is_new && draws[draw.index] == draw.value;
        }));
      }
    }
  }
}

}  // namespace
}  // namespace ppc::diagnostics
