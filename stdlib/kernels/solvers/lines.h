// SIMD access to rows, one cache line at a time.
#pragma once
#include "stdlib/kernels/solvers/problem.h"
#include "support/lanes.h"

namespace ppc::solvers {

static_assert(kLaneCount == kDoublesPerLine);

/// `rows` must come from `allocate_rows`.
template <class Lanes>
[[nodiscard]] Lanes* get_lines(const Rows& rows) {
  return reinterpret_cast<Lanes*>(rows.data);
}
[[nodiscard]] inline std::int64_t get_line_count(const Rows& rows) {
  return (rows.size() + kDoublesPerLine - 1) / kDoublesPerLine;
}

}  // namespace ppc::solvers
