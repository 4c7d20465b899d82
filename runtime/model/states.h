// The integer parameters of a bound program, whose elements are called its states.
#pragma once
#include "runtime/model/bound_program.h"

namespace ppc::model {

[[nodiscard]] std::span<const std::int64_t> get_lower_states(const BoundProgram& program);
[[nodiscard]] std::span<const std::int64_t> get_upper_states(const BoundProgram& program);

/// Returns a name such as `z[3]`.
[[nodiscard]] std::string format_state_name(const BoundProgram& program, std::size_t index);

/// Returns the density of the real parameters, which takes (point, lp). Throws `Error` if the program has
/// integer parameters that cannot be summed out.
[[nodiscard]] lower::Lowered lower_marginal_density(const BoundProgram& program,
                                                    const lower::Options& options,
                                                    const std::atomic<bool>* cancel);

/// Returns code that takes (point, scratch cell, states), and replaces the lower states by a draw. Optimized
/// code speculates.
[[nodiscard]] lower::Lowered lower_state_sampler(const BoundProgram& program, bool optimize,
                                                 const std::atomic<bool>* cancel);

}  // namespace ppc::model
