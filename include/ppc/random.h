#pragma once
#include <cstdint>
#include <random>

#pragma GCC visibility push(default)
namespace ppc {

/// A random number generator. Generators with the same `seed` and different `stream` numbers are independent.
class Rng : public std::mt19937_64 {
 public:
  Rng(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq seed_sequence{seed, seed >> 32U, stream, stream >> 32U};
    this->seed(seed_sequence);
  }
};

}  // namespace ppc
#pragma GCC visibility pop
