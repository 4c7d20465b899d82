#pragma once
#include "ppc/driver.h"

namespace ppc {

/// Returns a source with the columns of `model`, of which it saves the variables in `keep`, or all if `keep`
/// is empty. The caller sets `sample`. Throws `Error` for an unknown name.
[[nodiscard]] DrawSource select_variables(const Model& model, const std::vector<std::string>& keep);

}  // namespace ppc
