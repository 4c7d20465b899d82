#pragma once
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ppc/model.h"

#pragma GCC visibility push(default)
namespace ppc {

/// Calls the functions of a program's `functions` block, which need no data. Each is compiled lazily, for
/// arguments of any size. Safe to share between threads.
class Functions {
 public:
  explicit Functions(const Program& program, ModelOptions options = {});

  /// A tuple is passed and returned as its leaf fields, in order, and a `void` function returns no values. An
  /// int result is also in `integers`. The overload is selected by the ranks of `arguments`, and integer
  /// values prefer `int`. `_rng` functions draw from `rng`. Throws `Error` if no overload matches or the
  /// function fails.
  [[nodiscard]] std::vector<DataValue> call(std::string_view name, std::span<const DataValue> arguments,
                                            Rng& rng) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ppc
#pragma GCC visibility pop
