#pragma once
#include <span>

#include "tests/library/table.h"

namespace ppc::test {

/// For each case that calls an `@elementwise` or `@vectorized` function on scalars, returns a case that
/// passes its rows together in containers, long enough to fill SIMD lanes and leave a remainder.
[[nodiscard]] std::vector<Case> make_broadcast_cases(std::span<const Case> cases);

}  // namespace ppc::test
