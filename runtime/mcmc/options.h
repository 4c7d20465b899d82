#pragma once
#include "ppc/mcmc.h"

namespace ppc::mcmc {

/// Throws `Error` for an option that is out of range, or that conflicts with another.
void check(const SampleOptions& options);

/// Throws `Error` if the chains of a density with this `dimension` would exceed the available memory.
void check_memory(const SampleOptions& options, std::size_t dimension);

/// Throws `Error` unless `count` is 0, 1 or `chains`. `description` names the counted items, in the plural.
void check_per_chain_count(std::string_view description, std::size_t count, int chains);

}  // namespace ppc::mcmc
