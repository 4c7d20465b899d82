#include "interfaces/cli/options.h"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "interfaces/console/inputs.h"

namespace ppc::cli {
namespace {

/// An option that may be repeated, whose value is `NAME=TEXT`, or `NAME` alone if `syntax` has brackets.
void add_named_option(CLI::App& command, const std::string& names, const std::string& syntax,
                      const std::string& help,
                      const std::function<void(const std::string& name, const std::string& text)>& on_value) {
  const auto on_values = [=](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      const std::size_t equals = std::min(value.find('='), value.size());
      if (equals == value.size() && !syntax.ends_with(']')) {
        throw CLI::ValidationError(names, fmt::format("expected {}, found {}", syntax, value));
      }
      on_value(value.substr(0, equals), value.substr(std::min(equals + 1, value.size())));
    }
  };
  command.add_option_function<std::vector<std::string>>(names, on_values, help)
      ->allow_extra_args(false)
      ->type_name(syntax);
}

/// Splits `text` at commas. An item that contains a comma is written in double quotes.
std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  while (!(stream >> std::ws).eof()) {
    std::string quoted;
    std::string rest;
    if (stream.peek() == '"') stream >> std::quoted(quoted);
    std::getline(stream, rest, ',');
    items.push_back(quoted + rest);
  }
  return items;
}

}  // namespace

void add_program_options(CLI::App& command, ModelArguments& model) {
  command.add_option("MODEL", model.program, "The Stan program")->required();
  command.add_option("-I,--include-path", model.include_paths, "A directory to search for #include files")
      ->allow_extra_args(false);
  command.add_option("-O", model.optimization_level, "-O0 turns off every optional compiler pass");
}

void add_data_options(CLI::App& command, const char* files_name, DataSources& data) {
  command.add_option_function<std::vector<std::string>>(
      files_name, [&](const auto& files) { data.files.assign(files.begin(), files.end()); },
      "Data files: JSON, R dumps, and CSV or TSV tables");
  add_named_option(command, "--set", "NAME=VALUE", "Give a data variable, such as B=100",
                   [&](const auto& name, const auto& text) { data.settings.push_back({name, text}); });
  add_named_option(command, "--column", "NAME=COLUMN", "Fill a variable from a column of another name",
                   [&](const auto& name, const auto& text) { data.gatherings.push_back({name, {text}}); });
  add_named_option(
      command, "--matrix", "NAME=A,B,C", "Gather columns into a matrix; A:C is a range",
      [&](const auto& name, const auto& text) { data.gatherings.push_back({name, split_list(text)}); });
  add_named_option(
      command, "--codes", "NAME[=LEVELS]", "Turn a text column into codes 1, 2, ... (default: sorted)",
      [&](const auto& name, const auto& text) { data.codings.push_back({name, split_list(text)}); });
  command
      .add_option_function<std::string>(
          "--decimal", [&](const std::string& separator) { data.decimal_mark = separator[0]; },
          "The decimal mark of tables that leave it in doubt")
      ->check(CLI::IsMember({".", ","}));
  command.add_option("--impute", data.imputed, "Make the missing elements of these variables parameters")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->type_name("NAMES");
  command.add_flag("--drop-incomplete", data.drops_incomplete_rows,
                   "Leave out the rows of a table that lack a value that the model uses");
}

void add_model_options(CLI::App& command, ModelArguments& model) {
  add_program_options(command, model);
  add_data_options(command, "DATA", model.data);
  command.add_option("--dump", model.dump_after, "Show the IR after this pass; also `llvm` or `all`")
      ->allow_extra_args(false)
      ->delimiter(',');
  command.add_option("--vector-width", model.vector_width, "Doubles per vector (default: the widest)")
      ->check(CLI::IsMember({1, 2, 4, 8}));
}

void add_derivation_options(CLI::App& command, Derivation& derivation) {
  command.add_flag("--log-lik", derivation.log_lik, "Add log_lik, the log likelihood of each observation");
  command.add_flag("--replicate", derivation.replicate,
                   "Add y_rep, a simulation of each observed variable y");
  command.add_flag("--prior", derivation.prior, "Leave the observations out of the log density");
}

void add_format_option(CLI::App& command, TableFormat& format, const std::vector<std::string>& formats) {
  const auto choose = [&](const std::string& name) {
    if (name != "text") format = name == "csv" ? TableFormat::Csv : TableFormat::Json;
  };
  command.add_option_function<std::string>("--format", choose, "What to print (default: text)")
      ->check(CLI::IsMember(formats));
}

void add_strict_option(CLI::App& command, bool& strict) {
  command.add_flag("--strict", strict, "Exit with status 3 if there is reason to doubt the results");
}

void add_overlay_options(CLI::App& command, OverlayArguments& drawing, CLI::Option* required_option) {
  for (CLI::Option* option : {command.add_option("--overlay", drawing.overlays,
                                                 "Draw data over a vector in the report, such as y_new=y"),
                              command.add_option("--offer", drawing.offered,
                                                 "Put more data vectors in the report, for its menus")}) {
    option->allow_extra_args(false)->delimiter(',');
    if (required_option != nullptr) option->needs(required_option);
  }
}

void add_seed_option(CLI::App& command, std::uint64_t& seed) {
  seed = generate_seed();
  command.add_option("--seed", seed, "Makes the run repeatable (default: random)")
      ->check(CLI::NonNegativeNumber);
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads (default: one per processor)")->check(kPositive);
}

void add_output_options(CLI::App& command, std::string& output, int& threads) {
  add_threads_option(command, threads);
  command.add_option("-o,--output", output, "A directory for the draws (default: a new one in ppc-runs)");
}

}  // namespace ppc::cli
