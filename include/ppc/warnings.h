#pragma once
#include <vector>

#include "ppc/model.h"

#pragma GCC visibility push(default)
/// Likely mistakes in a program that is well formed. `docs/warnings.md` lists them.
namespace ppc {

/// Returns the warnings that need no data, in the order of the source. They are not in `Program::warnings`.
[[nodiscard]] std::vector<Diagnostic> find_warnings(const Program& program);

/// Returns those warnings, refined by the model's data, and the ones about the elements of its outcomes.
/// Where the syntax does not show which elements are scored, that takes a symbolic evaluation of the density,
/// which is skipped if the data have more than `max_traced_size` numbers.
[[nodiscard]] std::vector<Diagnostic> find_warnings(const Model& model, std::size_t max_traced_size = 2000);

}  // namespace ppc
#pragma GCC visibility pop
