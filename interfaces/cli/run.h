#pragma once
#include <set>
#include <string>
#include <vector>

#include "interfaces/cli/load.h"
#include "interfaces/cli/results.h"
#include "ppc/run.h"

namespace ppc::cli {

struct RunArguments {
  RunOptions options;
  std::set<std::string> given;    ///< The options that the command line names.
  std::vector<std::string> init;  ///< A radius, `pathfinder`, or files.
  bool resume = false;
  bool watch = false;
  std::string output;
  bool report = false;
  OverlayArguments drawing;
  bool strict = false;
};

/// Returns the exit status.
[[nodiscard]] int run(const ModelArguments& model_arguments, const RunArguments& arguments);

}  // namespace ppc::cli
