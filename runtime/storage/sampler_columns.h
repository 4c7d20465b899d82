#pragma once
#include <array>
#include <span>
#include <string_view>

#include "ppc/sample.h"

/// The columns that record a transition, which lead each row of draws.
namespace ppc {

inline constexpr std::array<std::string_view, 7> kSamplerColumns{
    "lp__", "accept_stat__", "stepsize__", "treedepth__", "n_leapfrog__", "divergent__", "energy__"};

/// Returns the sampler's columns. Without trajectories there are only the first two.
[[nodiscard]] constexpr std::span<const std::string_view> get_sampler_columns(bool has_trajectories) {
  return std::span(kSamplerColumns).first(has_trajectories ? kSamplerColumns.size() : 2);
}

/// Returns whether a column belongs to the inference method, and not to the model.
[[nodiscard]] constexpr bool is_method_column(std::string_view name) { return name.ends_with("__"); }

[[nodiscard]] std::array<double, kSamplerColumns.size()> get_sampler_values(const Transition& transition);
/// The inverse of `get_sampler_values`. `values` may be a prefix of the sampler's columns.
[[nodiscard]] Transition make_transition(std::span<const double> values);

}  // namespace ppc
