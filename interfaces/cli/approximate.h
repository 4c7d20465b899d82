#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "interfaces/cli/load.h"

namespace ppc::cli {

/// The arguments of `optimize`, `laplace` and `pathfinder`.
struct MethodArguments {
  std::uint64_t seed = 0;
  std::vector<std::string> init;
  int max_iterations = 10000;
  bool jacobian = false;
  int draws = 1000;
  int paths = 4;
  int threads = 0;
  std::string output;
  bool strict = false;
};

/// These functions return the exit status.
[[nodiscard]] int optimize(const ModelArguments& model_arguments, const MethodArguments& arguments);
[[nodiscard]] int laplace(const ModelArguments& model_arguments, const MethodArguments& arguments);
[[nodiscard]] int pathfinder(const ModelArguments& model_arguments, const MethodArguments& arguments);

}  // namespace ppc::cli
