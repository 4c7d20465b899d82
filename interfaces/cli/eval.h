#pragma once
#include <string>

#include "interfaces/cli/load.h"

namespace ppc::cli {

struct EvalArguments {
  std::string points;
  bool time = false;
};

/// Prints the log density, its gradient and the values at each point, as JSON.
void eval(const ModelArguments& model_arguments, const EvalArguments& arguments);

}  // namespace ppc::cli
