#pragma once
#include <string>
#include <string_view>

namespace ppc::frontend {

/// Returns how to write in Stan a distribution that BUGS, JAGS or R calls `name`, or one that is folded or
/// truncated, such as `half_cauchy`. Returns an empty string for other names.
[[nodiscard]] std::string suggest_stan_distribution(std::string_view name, std::string_view variate);

}  // namespace ppc::frontend
