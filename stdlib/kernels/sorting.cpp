// The kernels that stdlib/matrix/sorting.stan declares.
#include <algorithm>
#include <array>
#include <compare>
#include <numeric>

#include "stdlib/kernels/families.h"
#include "stdlib/kernels/linear_algebra/arguments.h"

namespace ppc::abi {
namespace {

using linear_algebra::Arguments;

/// Writes 1-based indices. The ordering is total, so the sort is well defined even with NaN keys.
template <auto ReadKeys>
Status sort_indices(Context& /*context*/, Slot* slots) {
  Arguments arguments(slots);
  const std::span<std::int64_t> order = arguments.integers();
  const auto keys = (arguments.*ReadKeys)();
  const bool descending = arguments.flag();
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, [&](std::int64_t a, std::int64_t b) {
    const std::weak_ordering relation = std::weak_order(keys[a - 1], keys[b - 1]);
    if (std::is_eq(relation)) return a < b;
    return descending ? std::is_gt(relation) : std::is_lt(relation);
  });
  return Status::Ok;
}

}  // namespace

std::span<const Kernel> get_sorting_kernels() {
  static constexpr std::array kTable{
      Kernel{.name = "order_reals", .entry = sort_indices<&Arguments::reals>},
      Kernel{.name = "order_integers", .entry = sort_indices<&Arguments::integers>},
  };
  return kTable;
}

}  // namespace ppc::abi
