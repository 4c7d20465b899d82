#pragma once

#include <cstdint>

#include "ppc/mcmc.h"
#include "ppc/random.h"

namespace ppc::mcmc {

/// Returns a uniform variate on [0, 1).
inline double uniform(Rng& rng) { return static_cast<double>(rng() >> 11U) * 0x1p-53; }

/// The purpose of a random stream. Each chain or path has one of each, so that the uses are independent.
enum class Stream : std::uint64_t {
  Sampler = 1,
  Values,
  WarmupValues,
  Search,
  Approximation,
  ModeSearch,
  Reparameterization
};

[[nodiscard]] inline Rng create_random_stream(std::uint64_t seed, int index, Stream stream) {
  return {seed, static_cast<std::uint64_t>(stream) << 32U | static_cast<std::uint32_t>(index)};
}

/// Returns the stream for the id of `chain`.
[[nodiscard]] inline Rng create_chain_stream(const SampleOptions& options, int chain, Stream stream) {
  return create_random_stream(options.seed, options.first_chain_id - 1 + chain, stream);
}

}  // namespace ppc::mcmc
