#include "support/lanes.h"

#include <doctest/doctest.h>

#include <array>

namespace ppc {
namespace {

// A host dispatches to only one of these widths, but can execute all of them.
TEST_CASE_TEMPLATE("lanes give the same results at every width", Lanes, LanesOf<2>, LanesOf<4>, LanesOf<8>) {
  constexpr std::array<double, kLaneCount + 1> kValues{1, 2, 3, 5, 8, 13, 21, 34, 55};
  const Lanes a = Lanes::load(kValues.data());
  const Lanes b = Lanes::load(kValues.data() + 1);
  Lanes result = a * b + 0.5 * a;
  result += b;
  double total = 0;
  for (std::size_t i = 0; i < kLaneCount; ++i) {
    CHECK(result[i] == kValues[i] * kValues[i + 1] + 0.5 * kValues[i] + kValues[i + 1]);
    total += result[i];
  }
  CHECK(sum_lanes(result) == total);
}

}  // namespace
}  // namespace ppc
