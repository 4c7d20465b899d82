// Dependence analysis: whether accesses can touch the same element. Every answer is conservative.
#pragma once
#include "compiler/ir/effects.h"

namespace ppc::ir {

/// Whether two indices can be equal within one iteration.
[[nodiscard]] bool may_be_equal(Value a, Value b);

/// Whether the order of two accesses matters, in any iterations. It does unless both read, both add, or the
/// ranges of their indices are disjoint.
[[nodiscard]] bool may_conflict(const Access& a, const Access& b);

[[nodiscard]] bool may_conflict(const Effects& first, const Effects& second);

/// A loop with its instructions and effects.
struct LoopInfo {
  explicit LoopInfo(Inst* loop) : loop(loop), inside(collect_instructions(loop)), effects(loop) {}

  Inst* loop;
  InstSet inside;
  Effects effects;
};

/// Whether `a` in some iteration of `first` may conflict with `b` in a differently numbered one of `second`.
/// The loops are one and the same, or have the same count.
[[nodiscard]] bool may_conflict_across(const LoopInfo& first, const Access& a, const LoopInfo& second,
                                       const Access& b);

/// Whether any two accesses of the loops, to `buffer` or else to any buffer, conflict across iterations.
[[nodiscard]] bool carries_dependence(const LoopInfo& first, const LoopInfo& second, Value buffer = nullptr);

/// Whether the iterations may run in any order, up to the rounding of sums and which failure is reported.
[[nodiscard]] bool is_parallel(const LoopInfo& info);

}  // namespace ppc::ir
