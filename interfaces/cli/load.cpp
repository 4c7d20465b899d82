#include "interfaces/cli/load.h"

#include <fmt/format.h>

#include <algorithm>

#include "interfaces/console/console.h"
#include "ppc/warnings.h"

namespace ppc::cli {

Program load_program(const ModelArguments& arguments) {
  Program program = Program::from_file(
      arguments.program, {.include_paths = {arguments.include_paths.begin(), arguments.include_paths.end()}});
  for (const std::string& warning : program.warnings()) show(warning);
  return program;
}

Model load_model(const ModelArguments& arguments, ModelOptions options) {
  options.optimize = arguments.optimization_level > 0;
  options.vector_width = arguments.vector_width;
  options.dump_after = arguments.dump_after;
  options.dump = show;
  options.encoding = arguments.data.encoding;
  options.derivation = arguments.derivation;
  const Program program = load_program(arguments);
  return {program, program.read_data(arguments.data), std::move(options)};
}

void check_model(const ModelArguments& arguments) {
  constexpr std::size_t kMaxTracedSize = 1'000'000;
  const bool has_data = !arguments.data.files.empty() || !arguments.data.settings.empty();
  std::ranges::for_each(has_data ? find_warnings(load_model(arguments, {}), kMaxTracedSize)
                                 : find_warnings(load_program(arguments)),
                        show_diagnostic);
}

void show_data_account(const Model& model) {
  if (!model.data_account().empty()) show(model.data_account());
}

std::string join_file_names(const DataSources& sources) {
  const std::vector<std::string> names(sources.files.begin(), sources.files.end());
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace ppc::cli
