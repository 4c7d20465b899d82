#include "interfaces/cmdstan/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"

namespace ppc::cmdstan {
namespace {

namespace fs = std::filesystem;

Model load_model(const Executable& executable, const Arguments& arguments) {
  const Program program = Program::from_bundle(executable.bundle);
  const auto file = arguments.get<std::string>("data/file");
  return {program,
          file.empty() ? Data() : program.read_data({.files = {file}}),
          {.optimize = executable.optimize,
           .seed = static_cast<std::uint64_t>(arguments.get<std::int64_t>("seed")),
           .print = [](std::string_view line) { cli::print(std::string(line) + '\n'); },
           .cancel = &cli::get_stop_flag()}};
}

}  // namespace

Job::Job(const Executable& executable, Arguments given)
    : arguments(std::move(given)),
      model(load_model(executable, arguments)),
      id(arguments.get<int>("id")),
      threads(std::max(arguments.get<int>("num_threads"), 0)),
      executable_(executable) {}

CsvHeader Job::header() const {
  return {executable_.name, arguments.settings, model.fingerprint(), model.data_fingerprint(),
          executable_.flags};
}

CsvStyle Job::style() const {
  const int digits = arguments.get<int>("sig_figs");  // In CmdStan -1 means 6, and 0 acts as 1.
  return {.digits = digits < 0 ? 6 : std::max(digits, 1), .replace = true};
}

CsvFile Job::begin(const fs::path& file, std::string_view leading,
                   std::span<const std::string> columns) const {
  CsvFile csv(file, style());
  csv.begin(header(), leading, columns);
  return csv;
}

void Job::save_config() const {
  if (!arguments.get<bool>("save_cmdstan_config")) return;
  const auto method = arguments.get<std::string>("method");
  const int chains =
      method == "sample" || method == "generate_quantities" ? arguments.get<int>("num_chains") : 1;
  // It is named after the first file of a list, and otherwise has no id.
  const auto name = arguments.get<std::string>("output/file");
  const bool listed = std::ranges::count(name, ',') + 1 == chains;
  write_config_json(files("output/file", listed ? chains : 1, "_config", ".json").front(), header());
}

Paths Job::files(std::string_view path, int count, std::string_view tag, std::string_view extension) const {
  const auto name = arguments.get<std::string>(path);
  const bool listed = count > 1 && std::ranges::count(name, ',') + 1 == count;
  std::istringstream list(name);
  Paths files;
  for (int i = 0; i < count; ++i) {
    std::string item = name;
    if (listed) std::getline(list, item, ',');
    fs::path& file = files.emplace_back(item);
    const std::string suffix = listed || count == 1 ? "" : fmt::format("_{}", std::int64_t{id} + i);
    file.replace_filename(fmt::format("{}{}{}{}", file.stem().string(), tag, suffix,
                                      extension.empty() ? file.extension().string() : extension));
  }
  return files;
}

Paths Job::inputs(std::string_view path, int count) const {
  const auto name = arguments.get<std::string>(path);
  if (name.empty()) return {};
  const Paths each = files(path, count);
  return !fs::exists(each.front()) && fs::exists(name) ? Paths{name} : each;
}

double Job::init_radius() const { return cli::parse_number(arguments.get<std::string>("init")).value_or(2); }

std::vector<Data> Job::inits(int count) const {
  std::vector<Data> inits;
  if (cli::parse_number(arguments.get<std::string>("init"))) return inits;
  for (const fs::path& file : inputs("init", count)) inits.push_back(cli::read_inits(model, file));
  return inits;
}

SearchOptions Job::search_options() const {
  return {.seed = model.options().seed,
          .init_radius = init_radius(),
          .cancel = &cli::get_stop_flag(),
          .first_id = id};
}

Point Job::start(const std::vector<Data>& inits, int index) const {
  SearchOptions options = search_options();
  options.first_id += index;
  ModelSearch search;
  if (!inits.empty()) search.inits = {inits[index % inits.size()]};
  return find_start(model, options, search);
}

std::vector<Point> Job::read_points(const fs::path& file, bool reads_all_rows, PointForm form) const {
  if (file.extension() != ".csv") return {unconstrain_parameters(model, read_data(file), form)};
  return unconstrain_draws(model,
                           cli::read_draws({file}, {.variables = get_variable_names(model, Block::Parameters),
                                                    .reads_all_rows = reads_all_rows}),
                           form);
}

ValueGenerator Job::generator(int index) const {
  return {model, model.options().seed, id + index, &cli::get_stop_flag()};
}

void show_failed_generations(const ChainReport& report) {
  if (report.failed_generations == 0) return;
  std::istringstream lines(
      fmt::format("generated quantities failed in {} draws, and are NaN there. The first:\n{}",
                  report.failed_generations, report.first_failed_generation));
  for (std::string line; std::getline(lines, line);) cli::show("Exception: " + line);
}

}  // namespace ppc::cmdstan
