#pragma once
#include <span>
#include <string>
#include <string_view>

#include "ppc/model.h"

namespace ppc::test {

/// Returns the model whose `model.stan` is `source` and whose `data.json` is `json`.
[[nodiscard]] Model make_model(std::string source, std::string_view json = "{}", ModelOptions options = {});

/// Checks that reverse mode, forward mode and central differences agree on the value and the gradient.
/// `terms` must be those of `evaluator`.
void check_derivatives(Evaluator& evaluator, std::span<const double> point, DensityTerms terms = {});

}  // namespace ppc::test
