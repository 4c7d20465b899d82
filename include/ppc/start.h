#pragma once
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ppc/error.h"

#pragma GCC visibility push(default)
namespace ppc {

/// The maximum number of chains or paths in one call.
inline constexpr int kMaxChainCount = 1000;

/// Called with each random initial point of the chain or path `index`. It may overwrite coordinates, or
/// reject the point by returning the reason.
using StartHook = std::function<std::optional<Diagnostic>(int index, std::span<double> point)>;

/// No initial point that was tried has a finite log density and gradient. The diagnostic describes the last
/// one.
class InitializationError : public Error {
 public:
  InitializationError(Diagnostic cause, int attempt_count, std::vector<double> last_point)
      : Error(std::move(cause)), attempt_count_(attempt_count), last_point_(std::move(last_point)) {}

  [[nodiscard]] int get_attempt_count() const { return attempt_count_; }
  /// Returns the last point that was tried, or an empty vector if the `StartHook` rejected it.
  [[nodiscard]] const std::vector<double>& get_last_point() const { return last_point_; }

 private:
  int attempt_count_;
  std::vector<double> last_point_;
};

}  // namespace ppc
#pragma GCC visibility pop
