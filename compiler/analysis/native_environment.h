#pragma once
#include <vector>

#include "support/abi.h"

namespace ppc::analysis {

/// What the analysis needs to run a call that it cannot interpret, such as one of a solver.
struct NativeEnvironment {
  abi::Context* context = nullptr;
  std::vector<abi::Entry> functions;  ///< The machine code of the module's functions, indexed by id.
};

}  // namespace ppc::analysis
