#pragma once
#include <optional>
#include <span>
#include <string>

#include "ppc/sample.h"

#pragma GCC visibility push(default)
namespace ppc {

/// The values of a draw's saved columns, or nothing if `Thinning` discards the draw.
using SavedValues = std::optional<std::span<const double>>;

/// Selects the draws to save: the first of each phase, and every `period`th after it.
class Thinning {
 public:
  Thinning() = default;
  /// Throws `Error` if `period` is less than 1.
  Thinning(int period, bool saves_warmup) : period_(period), saves_warmup_(saves_warmup) {
    if (period >= 1) return;
    throw Error(DiagnosticCode::Argument,
                "the thinning must be at least 1, but is " + std::to_string(period));
  }

  [[nodiscard]] int get_period() const { return period_; }
  [[nodiscard]] bool saves_warmup() const { return saves_warmup_; }

  [[nodiscard]] bool is_saved(const Draw& draw) const {
    return (saves_warmup_ || !draw.warmup) && draw.iteration % period_ == 0;
  }
  /// Returns the number of rows that `draw_count` draws are thinned to.
  [[nodiscard]] int count_rows(int draw_count) const {
    return draw_count == 0 ? 0 : (draw_count - 1) / period_ + 1;
  }
  /// Returns the smallest number of draws that are thinned to `row_count` rows.
  [[nodiscard]] int count_draws(int row_count) const {
    return row_count == 0 ? 0 : (row_count - 1) * period_ + 1;
  }

 private:
  int period_ = 1;
  bool saves_warmup_ = false;
};

}  // namespace ppc
#pragma GCC visibility pop
