// Fuzzes reading and binding JSON, R dumps and tables. The input is a line of letters that select the model
// and the options, followed by `@`-separated files. The first letter of a file selects its format.
#include <fmt/format.h>

#include "fuzz/support.h"
#include "ppc/model.h"
#include "runtime/data/formats.h"
#include "runtime/data/records.h"

namespace ppc::fuzzing {
namespace {

const Program& choose_program(char letter) {
  static const std::vector programs{
      Program::from_source("data { int<lower=0> N; vector[N] y; }"),
      Program::from_source(R"(data { int N; int K; int J; matrix[N, K] X; vector<lower=0>[N] y;
                                     array[N] int<lower=1, upper=J> g; real s; })"),
      Program::from_source(R"(data { int N; int K; array[N] tuple(int, array[K] tuple(real, vector[2])) t;
                                     tuple(real<upper=1>, int) u; })"),
      Program::from_source(R"(data { int N; int K; array[N - 1] matrix[K, 2 * K] X; simplex[K] y;
                                     array[N + K] int<lower=-N> g; cov_matrix[K] s; })"),
      Program::from_source(R"(data { int N; int K; array[N, K] int X; array[N] int g;
                                     array[N] int<lower=g> y; })")};
  return programs[static_cast<unsigned char>(letter) % programs.size()];
}

DataSources choose_options(std::string_view letters) {
  DataSources sources;
  for (const char letter : letters.substr(0, letters.find('='))) {
    switch (letter) {
      case 'c': sources.codings.push_back({"g"}); break;
      case 'l': sources.codings.push_back({"g", {"u", "v", "1"}}); break;
      case 'x': sources.codings.push_back({"X"}); break;
      case 'm': sources.gatherings.push_back({"X", {"a", "b"}}); break;
      case 'r': sources.gatherings.push_back({"X", {"a:c"}}); break;
      case 'y': sources.gatherings.push_back({"y", {"a"}}); break;
      case '.':
      case ',': sources.decimal_mark = letter; break;
      default: break;
    }
  }
  // The text after `=` is the value of the variable named by the letter before it.
  if (const std::size_t equals = letters.find('=', 1); equals != std::string_view::npos) {
    sources.settings.push_back({{letters[equals - 1]}, std::string(letters.substr(equals + 1))});
  }
  return sources;
}

/// Returns the parser's output for `file` as text, with a window of `window` bytes.
std::string parse_to_text(const std::filesystem::path& file, std::size_t window) {
  constexpr std::size_t kMaxPrintedElements = 1000;
  std::string output;
  try {
    data::Input input(file, window);
    const data::Format format = data::detect_format(file);
    if (format == data::Format::Table) {
      for (data::Records rows(input, ','); rows.read_next_row();)
        output += fmt::format("{}\n", fmt::join(rows.get_cells(), "|"));
      return output;
    }
    for (const auto& [name, value] : format == data::Format::Json ? read_json(input) : read_r_dump(input)) {
      const auto first = std::span(value.reals).first(std::min(value.reals.size(), kMaxPrintedElements));
      output += fmt::format("{} {} {} {}\n", name, fmt::join(value.shape, "x"), fmt::join(first, " "),
                            value.error_message);
    }
  } catch (const Error& error) {
    output = error.what();
  }
  return output;
}

}  // namespace

void fuzz(std::string_view input) {
  const std::size_t line_end = input.find('\n', 1);
  if (line_end == std::string_view::npos) return;
  const Program& program = choose_program(input[0]);
  DataSources sources = choose_options(input.substr(1, line_end - 1));
  for (const std::string_view file : split(input.substr(line_end + 1), '@')) {
    if (file.empty()) return;
    const char* const suffix = file[0] == 'J' ? "json" : file[0] == 'R' ? "R" : "csv";
    sources.files.push_back(
        write_scratch_file(fmt::format("{}.{}", sources.files.size(), suffix), file.substr(1)));
    require(parse_to_text(sources.files.back(), 1) == parse_to_text(sources.files.back(), file.size()),
            "the result is independent of the window size");
  }
  const Model model(program, program.read_data(sources));
  require(succeeds([&] { (void)model.with_data(model.data(), 0); }), "a model accepts its own data");
}

}  // namespace ppc::fuzzing
