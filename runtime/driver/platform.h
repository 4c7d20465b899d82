#pragma once
#include <string>

#include "ppc/model.h"

namespace ppc {

/// Hashes everything that affects a model's rounding except its program and data: the build of ppc, the
/// processor, the C library, and the compilation options.
[[nodiscard]] std::string compute_platform_fingerprint(const Model& model);

}  // namespace ppc
