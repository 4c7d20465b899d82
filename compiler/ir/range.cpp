#include "compiler/ir/range.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/ir.h"

namespace ppc::ir {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMaxExactInteger = 0x1p53;
/// An upper bound on buffer sizes, and on the iteration count that a loop can reach in practice.
constexpr double kMaxCount = 0x1p48;

bool has_zero(const Range& r) { return r.lo <= 0 && r.hi >= 0; }
bool has_infinity(const Range& r) { return r.lo == -kInfinity || r.hi == kInfinity; }
Range negate_range(const Range& r) { return {-r.hi, -r.lo, r.maybe_nan}; }

Range compute_hull(const Range& a, const Range& b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), a.maybe_nan || b.maybe_nan};
}

Range add_ranges(const Range& a, const Range& b) {
  const bool cancels = (a.hi == kInfinity && b.lo == -kInfinity) || (a.lo == -kInfinity && b.hi == kInfinity);
  return {a.lo + b.lo, a.hi + b.hi, a.maybe_nan || b.maybe_nan || cancels};
}

/// Returns the hull of `f` at the four corners. An undefined corner such as 0 * inf contributes zero.
template <class F>
Range bound_by_corners(const Range& a, const Range& b, bool undefined, F f) {
  Range result{kInfinity, -kInfinity, a.maybe_nan || b.maybe_nan || undefined};
  for (const double x : {f(a.lo, b.lo), f(a.lo, b.hi), f(a.hi, b.lo), f(a.hi, b.hi)}) {
    result = compute_hull(result, std::isnan(x) ? Range{0, 0, false} : Range{x, x, false});
  }
  return result;
}

Range multiply_ranges(const Range& a, const Range& b) {
  const bool undefined = (has_zero(a) && has_infinity(b)) || (has_zero(b) && has_infinity(a));
  return bound_by_corners(a, b, undefined, [](double x, double y) { return x * y; });
}

Range divide_ranges(const Range& a, const Range& b) {
  if (has_zero(b) || (has_infinity(a) && has_infinity(b))) return {};
  return bound_by_corners(a, b, false, [](double x, double y) { return x / y; });
}

Range bound_magnitude(const Range& r) {
  return {std::max({r.lo, -r.hi, 0.0}), std::max(-r.lo, r.hi), r.maybe_nan};
}

/// `f` must be nondecreasing on [start, infinity] and NaN below.
template <class F>
Range map_increasing(const Range& r, double start, F f) {
  if (r.hi < start) return {};
  return {f(std::max(r.lo, start)), f(r.hi), r.maybe_nan || r.lo < start};
}

/// Library functions may be off by a few units in the last place, but keep their sign and exp(-x) <= 1.
Range widen_for_rounding(Range r) {
  constexpr double kRelativeError = 1e-14;
  const auto widen = [](double x, double direction) {
    return std::isinf(x) || x == 1 ? x : x + direction * kRelativeError * std::abs(x);
  };
  return {widen(r.lo, -1), widen(r.hi, 1), r.maybe_nan};
}

Range infer_operation_range(const Inst& inst) {
  const auto range_of = [&](std::size_t k) -> const Range& { return inst.operand(k)->range; };
  switch (inst.op) {
    case Op::Constant: return std::isnan(inst.real) ? Range{} : Range{inst.real, inst.real, false};
    case Op::Add: return add_ranges(range_of(0), range_of(1));
    case Op::Sub: return add_ranges(range_of(0), negate_range(range_of(1)));
    case Op::Mul:
      return inst.operand(0) == inst.operand(1)
                 ? multiply_ranges(bound_magnitude(range_of(0)), bound_magnitude(range_of(0)))
                 : multiply_ranges(range_of(0), range_of(1));
    case Op::Div:
      return inst.type == Type::Real ? divide_ranges(range_of(0), range_of(1))
                                     : map_increasing(divide_ranges(range_of(0), range_of(1)), -kInfinity,
                                                      [](double x) { return std::trunc(x); });
    case Op::Rem: {
      const double largest = std::max(bound_magnitude(range_of(1)).hi - 1, 0.0);
      return {range_of(0).lo < 0 ? -largest : 0, range_of(0).hi > 0 ? largest : 0};
    }
    case Op::Neg: return negate_range(range_of(0));
    case Op::Abs: return bound_magnitude(range_of(0));
    case Op::Min: return {std::min(range_of(0).lo, range_of(1).lo), std::min(range_of(0).hi, range_of(1).hi)};
    case Op::Max: return {std::max(range_of(0).lo, range_of(1).lo), std::max(range_of(0).hi, range_of(1).hi)};
    case Op::Sqrt: return map_increasing(range_of(0), 0, [](double x) { return std::sqrt(x); });
    case Op::Exp:
      return widen_for_rounding(
          map_increasing(range_of(0), -kInfinity, [](double x) { return x < -700 ? 0 : std::exp(x); }));
    case Op::Log:
      return widen_for_rounding(map_increasing(range_of(0), 0, [](double x) { return std::log(x); }));
    case Op::Log1p:
      return widen_for_rounding(map_increasing(range_of(0), -1, [](double x) { return std::log1p(x); }));
    case Op::Floor: return map_increasing(range_of(0), -kInfinity, [](double x) { return std::floor(x); });
    case Op::Derived:
    case Op::ToReal: return range_of(0);
    case Op::Select: return compute_hull(range_of(1), range_of(2));
    case Op::Size: return {0, kMaxCount};
    case Op::For: return {0, std::clamp(range_of(0).hi - 1, 0.0, kMaxCount)};
    case Op::Load: {
      const Array* array = inst.operand(0)->array;
      return array != nullptr && array->state() == Array::State::Bound ? array->range() : Range{};
    }
    default: return {};
  }
}

}  // namespace

Range infer_range(const Inst& inst) {
  if (inst.type == Type::Bool && !inst.is_constant()) return {0, 1, false};
  const Range range = infer_operation_range(inst);
  if (inst.type == Type::Real) return std::isnan(range.lo) || std::isnan(range.hi) ? Range{} : range;

  const bool low_is_exact = std::abs(range.lo) < kMaxExactInteger;
  const bool high_is_exact = std::abs(range.hi) < kMaxExactInteger;
  const bool may_wrap = get_traits(inst.op).can_overflow && !(low_is_exact && high_is_exact);
  return {low_is_exact && !may_wrap ? range.lo : -kInfinity,
          high_is_exact && !may_wrap ? range.hi : kInfinity, false};
}

}  // namespace ppc::ir
