#pragma once
#include <string>
#include <vector>

#include "ppc/model.h"

namespace ppc::cli {

/// The arguments that specify a model, common to all commands.
struct ModelArguments {
  std::string program;
  DataSources data;
  std::vector<std::string> include_paths;
  int optimization_level = 1;
  int vector_width = 0;
  std::vector<std::string> dump_after;
  Derivation derivation;
};

/// Parses and checks the program, and shows its warnings.
Program load_program(const ModelArguments& arguments);

/// Binds the program to its data. `arguments` override the corresponding members of `options`.
[[nodiscard]] Model load_model(const ModelArguments& arguments, ModelOptions options);

/// Shows the warnings of the program, with its data if any are given.
void check_model(const ModelArguments& arguments);

/// Shows `model.data_account()`, unless it is empty.
void show_data_account(const Model& model);
[[nodiscard]] std::string join_file_names(const DataSources& sources);

}  // namespace ppc::cli
