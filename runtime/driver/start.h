#pragma once
#include <functional>
#include <span>

#include "ppc/evaluator.h"
#include "ppc/start.h"

/// The initial points of a model's chains or paths.
namespace ppc {

/// Returns a hook that overwrites the coordinates of the parameters in `inits`, and then calls `next` if it
/// is not empty. `inits` has no elements, one for all indices, or one per index, and must outlive the hook.
[[nodiscard]] StartHook make_init_hook(std::span<const Data> inits,
                                       std::function<Evaluator&(int index)> get_evaluator, StartHook next);

/// Returns `error` with the statement that rejects its last point, and a hint.
[[nodiscard]] Error explain_initialization_error(const InitializationError& error, Evaluator& evaluator);

}  // namespace ppc
