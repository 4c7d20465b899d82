#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ppc/model.h"

#pragma GCC visibility push(default)
/// A model's values at given points, as JSON, for comparing it with another implementation.
namespace ppc {

using Points = std::vector<std::vector<double>>;

/// Reads a JSON array of unconstrained points. Throws `Error` unless each has `dimension` numbers.
[[nodiscard]] Points read_points(const std::filesystem::path& file, std::size_t dimension);

/// Formats the log density, gradient and columns at each point, or the reason for its rejection, and then
/// `gradient_ns` if it is present. `warn` receives each failure of generated quantities.
[[nodiscard]] std::string format_evaluations_json(const Model& model, const Points& points,
                                                  std::optional<double> gradient_ns, const TextSink& warn);

}  // namespace ppc
#pragma GCC visibility pop
