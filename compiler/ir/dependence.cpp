#include "compiler/ir/dependence.h"

#include <numeric>
#include <span>

#include "compiler/ir/affine.h"

namespace ppc::ir {
namespace {

__extension__ using Wide = __int128;

/// A linear Diophantine equation in bounded unknowns.
class Equation {
 public:
  explicit Equation(Wide constant) : constant_(constant) {}

  void add(std::int64_t factor, const Range& range) {
    constexpr double kMaxMagnitude = 0x1p62;
    Unknown next{factor, static_cast<Wide>(std::max(range.lo, -kMaxMagnitude)),
                 static_cast<Wide>(std::min(range.hi, kMaxMagnitude))};
    if (factor == 0) return;
    if (factor < 0) next = {-factor, -next.hi, -next.lo};
    auto same = std::ranges::lower_bound(unknowns_, next.factor, std::greater(), &Unknown::factor);
    if (same == unknowns_.end() || same->factor != next.factor)
      same = unknowns_.insert(same, {next.factor, 0, 0});
    same->lo += next.lo;
    same->hi += next.hi;
  }

  bool is_solvable() { return is_solvable(unknowns_, -constant_); }

 private:
  struct Unknown {
    std::int64_t factor;
    Wide lo, hi;
  };

  static Wide floor_divide(Wide x, Wide y) { return x / y - (x % y < 0 ? 1 : 0); }

  /// Enumerates the feasible values of the unknown with the largest coefficient. Array indices leave few.
  bool is_solvable(std::span<const Unknown> unknowns, Wide total) {
    if (unknowns.empty()) return total == 0;
    const Unknown& first = unknowns.front();
    Wide rest_lo = 0;
    Wide rest_hi = 0;
    std::int64_t divisor = first.factor;
    for (const Unknown& other : unknowns.subspan(1)) {
      rest_lo += other.factor * other.lo;
      rest_hi += other.factor * other.hi;
      divisor = std::gcd(divisor, other.factor);
    }
    if (total % divisor != 0) return false;
    const Wide last = std::min(first.hi, floor_divide(total - rest_lo, first.factor));
    for (Wide x = std::max(first.lo, -floor_divide(rest_hi - total, first.factor)); x <= last; ++x) {
      if (--budget_ < 0 || is_solvable(unknowns.subspan(1), total - x * first.factor)) return true;
    }
    return false;
  }

  Wide constant_;
  std::vector<Unknown> unknowns_;
  int budget_ = 64;
};

}  // namespace

bool may_be_equal(Value a, Value b) {
  if (a->is_constant() && b->is_constant()) return a == b;
  Affine difference(a);
  difference.add(b, -1);
  Equation equation(difference.constant);
  for (const auto& [value, factor] : difference.terms) equation.add(factor, value->range);
  return equation.is_solvable();
}

bool may_conflict(const Access& a, const Access& b) {
  if (a.buffer != b.buffer || (a.kind == b.kind && a.kind != Access::Kind::Write)) return false;
  if (a.index == nullptr || b.index == nullptr) return true;
  return a.index->range.lo <= b.index->range.hi && b.index->range.lo <= a.index->range.hi;
}

bool may_conflict(const Effects& first, const Effects& second) {
  return std::ranges::any_of(first.accesses, [&](const Access& a) {
    return std::ranges::any_of(second.accesses, [&](const Access& b) { return may_conflict(a, b); });
  });
}

bool may_conflict_across(const LoopInfo& first, const Access& a, const LoopInfo& second, const Access& b) {
  if (!may_conflict(a, b)) return false;
  if (a.index == nullptr || b.index == nullptr) return true;
  const Affine x(a.index);
  const Affine y(b.index);
  const std::int64_t step = x.get_coefficient(first.loop);
  const bool same_step = step == y.get_coefficient(second.loop);

  // A value defined outside the loops is the same in both accesses; each one defined inside is a separate
  // unknown.
  Equation equation(Wide{x.constant} - y.constant);
  for (const auto& [value, factor] : x.terms) {
    if (value == first.loop && same_step) continue;
    equation.add(first.inside(value) ? factor : factor - y.get_coefficient(value), value->range);
  }
  for (const auto& [value, factor] : y.terms) {
    if (value == second.loop && same_step) continue;
    if (second.inside(value) || x.get_coefficient(value) == 0) equation.add(-factor, value->range);
  }
  if (!same_step) return equation.is_solvable();

  const Range distance{1, std::max(first.loop->range.hi, 1.0), false};
  Equation backwards = equation;
  equation.add(step, distance);
  backwards.add(-step, distance);
  return equation.is_solvable() || backwards.is_solvable();
}

bool carries_dependence(const LoopInfo& first, const LoopInfo& second, Value buffer) {
  for (const Access& a : first.effects.accesses) {
    if (buffer != nullptr && a.buffer != buffer) continue;
    for (const Access& b : second.effects.accesses) {
      if (may_conflict_across(first, a, second, b)) return true;
    }
  }
  return false;
}

bool is_parallel(const LoopInfo& info) { return !info.effects.observable && !carries_dependence(info, info); }

}  // namespace ppc::ir
