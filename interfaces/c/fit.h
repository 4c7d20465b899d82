#pragma once
#include <string>
#include <vector>

#include "ppc/posterior.h"
#include "ppc/ppc.h"

/// Owns the strings that the C interface returns, for the lifetime of the handle.
struct ppc_fit {
  explicit ppc_fit(ppc::Posterior draws);

  ppc::Posterior posterior;
  std::vector<std::string> names;  ///< One per summary.
  std::string summary_text;
  std::string verdict_text;
};
