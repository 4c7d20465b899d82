#include <fmt/format.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <ranges>
#include <sstream>

#include "interfaces/cmdstan/scripts.h"
#include "interfaces/cmdstan/tools.h"
#include "interfaces/console/console.h"
#include "ppc/files.h"
#include "ppc/program.h"
#include "ppc/stan_csv.h"
#include "ppc/version.h"

namespace ppc::cmdstan {
namespace {

namespace fs = std::filesystem;

/// Without the marked function, cmdstanr would tell the user that the program has no functions.
constexpr std::string_view kPlaceholder =
    R"(#error "ppc stands in for CmdStan here and writes no C++, so functions and methods cannot be exposed"
// [[stan::function]]
void unavailable() {}
)";

struct Flags {
  fs::path file;
  fs::path output;
  std::string name;
  std::string name_in_messages;
  std::vector<fs::path> include_paths;
  bool optimize = true;
  bool info = false;
  bool version = false;
  std::vector<std::string> warnings;
};

void add_note(Flags& flags, std::string message) {
  flags.warnings.push_back(format_diagnostic(
      {.severity = Severity::Note, .code = DiagnosticCode::Unsupported, .message = std::move(message)}));
}

bool is_any(std::string_view arg, std::initializer_list<std::string_view> args) {
  return std::ranges::contains(args, arg);
}

/// cmdstanr quotes values even where no shell will see them.
std::string remove_quotes(const std::string& text) {
  const bool quoted =
      text.size() > 1 && text.front() == text.back() && is_any(text.substr(0, 1), {"'", "\""});
  return quoted ? text.substr(1, text.size() - 2) : text;
}

void parse_option_value(Flags& flags, std::string_view flag, const std::string& value) {
  if (flag == "--name") {
    flags.name = remove_quotes(value);
  } else if (flag == "--filename-in-msg") {
    flags.name_in_messages = remove_quotes(value);
  } else if (is_any(flag, {"--include-paths", "-I"})) {
    std::istringstream list(value.contains("','") ? value : remove_quotes(value));
    for (std::string path; std::getline(list, path, ',');)
      flags.include_paths.emplace_back(remove_quotes(path));
  } else {
    flags.output = remove_quotes(value);
  }
}

void parse_switch(Flags& flags, const std::string& flag) {
  if (flag == "--info") {
    flags.info = true;
  } else if (flag == "--version") {
    flags.version = true;
  } else if (is_any(flag, {"--O", "--O0", "--O1", "--Oexperimental"})) {
    flags.optimize = flag != "--O0";
  } else if (is_any(flag, {"--warn-pedantic", "--warn-uninitialized"})) {
    add_note(flags, fmt::format("ppc has no {}, and made only its usual checks", flag));
  } else if (is_any(flag, {"--auto-format", "--print-canonical", "--canonicalize", "--max-line-length"})) {
    throw Error(DiagnosticCode::Unsupported, fmt::format("ppc does not format programs ({})", flag));
  } else if (!is_any(flag, {"--allow-undefined", "--standalone-functions"})) {  // These only affect C++.
    throw Error(DiagnosticCode::Unsupported, fmt::format("ppc's stanc does not have {}", flag));
  }
}

Flags parse_flags(ArgumentList args) {
  Flags flags;
  for (auto arg = args.begin(); arg != args.end(); ++arg) {
    const std::size_t equals = arg->find('=');
    const std::string flag = arg->substr(0, equals);
    if (!arg->starts_with('-')) {
      if (!flags.file.empty())
        throw Error(DiagnosticCode::Argument, fmt::format("`{}` is a second program", *arg));
      flags.file = *arg;
    } else if (!is_any(flag,
                       {"--name", "--filename-in-msg", "--include-paths", "-I", "--o", "--output", "-o"})) {
      parse_switch(flags, flag);
    } else if (equals != std::string::npos) {
      parse_option_value(flags, flag, arg->substr(equals + 1));
    } else if (++arg != args.end()) {
      parse_option_value(flags, flag, *arg);
    } else {
      throw Error(DiagnosticCode::Argument, fmt::format("{} needs a value", flag));
    }
  }
  return flags;
}

/// Distinguishes a flag from the continuation of a path, such as `models - copy` or `models -old/lib`.
bool is_flag(std::string_view piece) {
  const std::string_view name = piece.substr(0, piece.find('='));
  return name.starts_with('-') && !name.ends_with('-') && name.find_first_of("/\\") == std::string_view::npos;
}

/// Clients escape the spaces in `STANCFLAGS` in several ways, and do not escape quotes in a path, so shell
/// rules would split it wrongly. Here a value extends to the next flag.
std::vector<std::string> split_flags(const std::string& text) {
  std::vector<std::string> args;
  std::istringstream stream(text);
  bool escaped = false;
  for (std::string piece; std::getline(stream, piece, ' ');) {
    const bool continues = !args.empty() && (escaped || !is_flag(piece));
    escaped = piece.ends_with('\\');
    if (escaped) piece.pop_back();
    if (continues && args.back().contains('=')) {
      args.back() += ' ' + piece;
    } else if (continues && !piece.empty()) {
      args.back() += '=' + piece;
    } else if (!piece.empty()) {
      args.push_back(piece);
    }
  }
  for (std::string& arg : args) arg.erase(arg.find_last_not_of(' ') + 1);
  return args;
}

Program load_flagged_program(Flags& flags) {
  if (flags.file.empty()) throw Error(DiagnosticCode::Argument, "no program is given");
  flags.include_paths.push_back(fs::absolute(flags.file).parent_path());
  constexpr std::size_t kMaxProgramBytes = std::size_t{64} << 20U;
  const Program program =
      Program::from_source(read_text(flags.file, kMaxProgramBytes),
                           flags.name_in_messages.empty() ? flags.file.string() : flags.name_in_messages,
                           {.include_paths = flags.include_paths});
  flags.warnings.append_range(program.warnings());
  return program;
}

/// cmdstanpy looks for the capital letter.
void show_warnings(const Flags& flags) {
  if (!flags.warnings.empty()) cli::show("Warnings from ppc:");
  for (const std::string& warning : flags.warnings) cli::show(warning);
}

std::string json_string(const std::string& text) {
  rapidjson::StringBuffer json;
  rapidjson::Writer<rapidjson::StringBuffer>(json).String(text.c_str());
  return json.GetString();
}

std::string json_list(const auto& items, const auto& to_json) {
  std::vector<std::string> parts(std::from_range, std::views::transform(items, to_json));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string type_json(const ValueType& type) {
  using enum ValueType::Element;
  const std::string element = type.element == Tuple ? json_list(type.fields, type_json)
                                                    : json_string(type.element == Int ? "int" : "real");
  return fmt::format(R"({{"type": {}, "dimensions": {}}})", element, type.rank);
}

std::string info_json(const Program& program) {
  std::string json = "{\n";
  for (const auto& [block, key] : {std::pair(Block::Data, "inputs"),
                                   {Block::Parameters, "parameters"},
                                   {Block::TransformedParameters, "transformed parameters"},
                                   {Block::GeneratedQuantities, "generated quantities"}}) {
    std::vector<std::string> fields;
    for (const DeclaredVariable& variable : program.variables()) {
      if (variable.block == block)
        fields.push_back(json_string(variable.name) + ": " + type_json(variable.type));
    }
    json += fmt::format("  \"{}\": {{{}}},\n", key, fmt::join(fields, ", "));
  }
  const std::vector<fs::path> files = program.files();
  return json + fmt::format("  \"functions\": {},\n  \"included_files\": {}\n}}\n",
                            json_list(program.function_names(), json_string),
                            json_list(std::span(files).subspan(1), json_string));
}

}  // namespace

void stanc(ArgumentList args) {
  Flags flags = parse_flags(args);
  if (flags.version)
    return cli::print(fmt::format("stanc3 v{} (ppc {})\n", fmt::join(kStanVersion, "."), version()));
  const Program program = load_flagged_program(flags);
  if (flags.info) return cli::print(info_json(program));
  show_warnings(flags);
  write_file(flags.output.empty() ? fs::path(flags.file).replace_extension(".hpp") : flags.output,
             kPlaceholder);
}

NamedProgram load_with_flags(const std::string& file, const std::string& stancflags) {
  Flags flags = parse_flags(split_flags(stancflags));
  flags.file = file;
  const Program program = load_flagged_program(flags);
  show_warnings(flags);
  return {program, flags.name};
}

void make_model(ArgumentList args) {
  if (args.size() != 3) throw Error(DiagnosticCode::Argument, "only the makefile runs make-model");
  const fs::path target = args[0];
  std::vector<std::string> arguments = split_flags(args[1]);
  const std::string given = fmt::to_string(fmt::join(arguments, " "));
  arguments.push_back(fs::absolute(target).string() + ".stan");
  Flags flags = parse_flags(arguments);
  const std::string bundle = load_flagged_program(flags).bundle();
  if (bundle.contains("profile(\"")) add_note(flags, "ppc runs `profile` blocks, but records no timings");
  show_warnings(flags);
  const std::string name = flags.name.empty() ? target.filename().string() + "_model" : flags.name;
  write_executable(target, {name, given, flags.optimize, bundle}, /*threads=*/!args[2].empty());
}

}  // namespace ppc::cmdstan
