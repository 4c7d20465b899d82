#pragma once
#include <CLI/CLI.hpp>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "interfaces/cli/load.h"
#include "interfaces/cli/results.h"

/// The options that several commands share. Each keeps references to its variables, which parsing assigns.
namespace ppc::cli {

inline const CLI::Range kPositive(1, std::numeric_limits<int>::max(), "POSITIVE");

/// Adds the program file and the compiler options.
void add_program_options(CLI::App& command, ModelArguments& model);
/// Adds the data files, as the option `files_name`, and the options for reading them.
void add_data_options(CLI::App& command, const char* files_name, DataSources& data);
/// Adds the program options, the data options and the code generation options.
void add_model_options(CLI::App& command, ModelArguments& model);

void add_derivation_options(CLI::App& command, Derivation& derivation);
/// `formats` are the names that the command accepts, of "text", "csv" and "json".
void add_format_option(CLI::App& command, TableFormat& format, const std::vector<std::string>& formats);
void add_strict_option(CLI::App& command, bool& strict);
void add_overlay_options(CLI::App& command, OverlayArguments& drawing, CLI::Option* needed = nullptr);
/// Also initializes `seed` to a random default.
void add_seed_option(CLI::App& command, std::uint64_t& seed);
void add_threads_option(CLI::App& command, int& threads);
/// Adds the output directory and the thread count.
void add_output_options(CLI::App& command, std::string& output, int& threads);

}  // namespace ppc::cli
