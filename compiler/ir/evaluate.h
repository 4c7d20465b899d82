// The numeric meaning of the arithmetic opcodes. A unary operation ignores `y`.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "compiler/ir/opcodes.h"

namespace ppc::ir {

/// `op` must be a comparison.
template <class T>
[[nodiscard]] bool evaluate_comparison(Op op, T x, T y) {
  return op == Op::Eq ? x == y : op == Op::Ne ? x != y : op == Op::Lt ? x < y : x <= y;
}

/// Returns nothing unless `op` maps Ints to an Int.
[[nodiscard]] inline std::optional<std::int64_t> evaluate_integer(Op op, std::int64_t x, std::int64_t y) {
  const auto wrap = [](std::uint64_t bits) { return static_cast<std::int64_t>(bits); };
  const auto ux = static_cast<std::uint64_t>(x);
  const auto uy = static_cast<std::uint64_t>(y);
  switch (op) {
    case Op::Add: return wrap(ux + uy);
    case Op::Sub: return wrap(ux - uy);
    case Op::Mul: return wrap(ux * uy);
    case Op::Div: return y == 0 ? 0 : y == -1 ? wrap(-ux) : x / y;
    case Op::Rem: return y == 0 || y == -1 ? 0 : x % y;
    case Op::Neg: return wrap(-ux);
    case Op::Abs: return wrap(x < 0 ? -ux : ux);
    case Op::Min: return std::min(x, y);
    case Op::Max: return std::max(x, y);
    default: return std::nullopt;
  }
}

/// Returns nothing unless `op` maps one or two Reals to a Real.
[[nodiscard]] inline std::optional<double> evaluate_real(Op op, double x, double y) {
  switch (op) {
    case Op::Add: return x + y;
    case Op::Sub: return x - y;
    case Op::Mul: return x * y;
    case Op::Scale: return x == 0 ? 0 : x * y;
    case Op::Div: return x / y;
    case Op::Neg: return -x;
    case Op::Abs: return std::abs(x);
    case Op::Sqrt: return std::sqrt(x);
    case Op::Exp: return std::exp(x);
    case Op::Log: return std::log(x);
    case Op::Log1p: return std::log1p(x);
    case Op::Floor: return std::floor(x);
    default: return std::nullopt;
  }
}

/// Evaluates `Op::ToInt`.
[[nodiscard]] inline std::int64_t saturate_to_integer(double x) {
  if (std::isnan(x)) return 0;
  if (x >= 0x1p63) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::max(x, -0x1p63));
}

}  // namespace ppc::ir
