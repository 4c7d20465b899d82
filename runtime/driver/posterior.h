#pragma once
#include <span>
#include <string>
#include <vector>

#include "ppc/posterior.h"

/// Functions that the methods share to build a `Posterior`.
namespace ppc {

/// Returns `x.1`, `x.2` and so on.
[[nodiscard]] std::vector<std::string> make_coordinate_names(std::size_t dimension);

/// Records the model's name, fingerprints and data encoding in `posterior.settings`.
void set_model_settings(const Model& model, Posterior& posterior);

/// Returns a view of up to `count` of the columns of `Posterior::names`, from `first`. If `chains` is not
/// empty, it holds the rows of each chain in place of `posterior.values`.
[[nodiscard]] DrawTable view_named_columns(const Posterior& posterior, std::size_t first, std::size_t count,
                                           std::vector<std::span<const double>> chains = {});

}  // namespace ppc
