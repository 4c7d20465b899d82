#pragma once
#include <limits>

namespace ppc::ir {

/// Bounds that a value obeys wherever it is defined. Booleans are 0 and 1.
struct Range {
  double lo = -std::numeric_limits<double>::infinity();
  double hi = std::numeric_limits<double>::infinity();
  bool maybe_nan = true;

  [[nodiscard]] bool within(double low, double high) const { return !maybe_nan && lo >= low && hi <= high; }
  [[nodiscard]] bool finite() const {
    return within(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
  }
};

struct Inst;

/// Returns the range of an instruction, from those of its operands.
[[nodiscard]] Range infer_range(const Inst& inst);

}  // namespace ppc::ir
