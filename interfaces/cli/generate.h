#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "interfaces/cli/load.h"

namespace ppc::cli {

struct GenerateArguments {
  std::uint64_t seed = 0;
  std::string at;
  std::vector<std::string> from;
  int threads = 0;
  std::string output;
};

/// Runs the generated quantities at the values in the file `arguments.at`, or at the draws in
/// `arguments.from`.
void generate(const ModelArguments& model_arguments, const GenerateArguments& arguments);

}  // namespace ppc::cli
