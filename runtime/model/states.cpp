#include "runtime/model/states.h"

#include <fmt/format.h>

#include "compiler/factors/marginalize.h"
#include "ppc/error.h"

namespace ppc::model {
namespace {

using factors::Goal;

lower::Lowered lower_and_sum(const BoundProgram& program, const lower::Options& options, Goal goal,
                             const std::atomic<bool>* cancel) {
  constexpr double kGradientCallCount = 100'000;
  constexpr double kOtherCallCount = 4000;
  lower::Lowered lowered = lower::lower_density(program.get_program(), program.get_storage(), options);
  try {
    lowered.module = sum_out_states(
        std::move(lowered.module),
        {.goal = goal,
         .domains = {get_lower_states(program), get_upper_states(program)},
         .sites = &lowered.sites,
         .format_variable = [&](factors::Variable variable) { return format_state_name(program, variable); },
         .call_count = goal.speculates && !goal.draws_states ? kGradientCallCount : kOtherCallCount,
         .cancel = cancel},
        {.optimize = !options.explain, .cancel = cancel});
    return lowered;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    if (options.explain) throw;
  }
  // Only unoptimised code has the locations and the messages for the error.
  lower::Options explaining = options;
  explaining.explain = true;
  return lower_and_sum(program, explaining, goal, cancel);
}

std::span<const std::int64_t> get_integers(const ir::Array& array) {
  return {array.integers(), static_cast<std::size_t>(array.size)};
}

}  // namespace

std::string format_state_name(const BoundProgram& program, std::size_t index) {
  for (const OutputVariable& variable : program.get_variables()) {
    if (!variable.arrays[0].is_integer || variable.arrays.size() > 1) continue;
    if (index >= variable.column_count) {
      index -= variable.column_count;
      continue;
    }
    std::vector<std::size_t> indices;
    for (const std::int64_t size : variable.arrays[0].shape)
      indices.push_back(std::exchange(index, index / size) % size + 1);
    return indices.empty() ? variable.name : fmt::format("{}[{}]", variable.name, fmt::join(indices, ", "));
  }
  std::unreachable();
}

std::span<const std::int64_t> get_lower_states(const BoundProgram& program) {
  return get_integers(*program.get_storage().get_lower_states());
}

std::span<const std::int64_t> get_upper_states(const BoundProgram& program) {
  return get_integers(*program.get_storage().get_upper_states());
}

lower::Lowered lower_marginal_density(const BoundProgram& program, const lower::Options& options,
                                      const std::atomic<bool>* cancel) {
  if (!program.get_storage().has_states())
    return lower::lower_density(program.get_program(), program.get_storage(), options);
  return lower_and_sum(program, options, {.speculates = options.speculate}, cancel);
}

lower::Lowered lower_state_sampler(const BoundProgram& program, bool optimize,
                                   const std::atomic<bool>* cancel) {
  // The bounds of a real parameter may depend on the states, and then so does its Jacobian.
  return lower_and_sum(program, {.explain = !optimize, .jacobian = true},
                       {.draws_states = true, .speculates = optimize}, cancel);
}

}  // namespace ppc::model
