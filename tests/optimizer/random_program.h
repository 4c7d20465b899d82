#pragma once
#include <cstdint>
#include <string>

#include "ppc/data.h"

namespace ppc::test {

struct RandomProgram {
  std::string source;
  Data data;
};

/// A well-typed program, with its data, that is meant to trip an optimiser: aliasing, overwritten locals,
/// ragged and empty ranges, repeated indices and rows, branches on parameters, infinities, data far from
/// zero, exact cancellations, tiny arguments of `log1p` and ratios of extreme values.
[[nodiscard]] RandomProgram make_random_program(std::uint64_t seed);

}  // namespace ppc::test
