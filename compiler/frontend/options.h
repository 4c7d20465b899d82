#pragma once
#include <filesystem>
#include <optional>
#include <vector>

#include "compiler/frontend/source.h"
#include "ppc/host_function.h"

namespace ppc {

/// What a program may refer to outside its own text.
struct FrontendOptions {
  /// The directories that #include searches before the including file's directory.
  std::vector<std::filesystem::path> include_paths;
  /// If set, the contents of each #include in order, and no file is read.
  std::optional<std::vector<SourceFile>> included;
  /// For functions that are declared and not defined. They must outlive the program.
  const HostFunctions* host_functions = nullptr;
  /// The data variables whose missing elements are parameters.
  std::vector<std::string> imputed;
};

}  // namespace ppc
