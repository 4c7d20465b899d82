#include "runtime/storage/chain_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <utility>

#include "ppc/stan_csv.h"
#include "runtime/data/number.h"
#include "runtime/data/plain_number.h"
#include "runtime/data/text.h"
#include "runtime/storage/sampler_columns.h"
#include "support/read_text.h"

namespace ppc::storage {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kWhitespace)));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

bool begins_stan_csv(std::string_view first_line) {
  first_line = data::strip_byte_order_mark(first_line);
  return first_line.starts_with('#') || first_line.starts_with("lp__");
}

bool is_element_of(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) &&
         (name.size() == prefix.size() || name[prefix.size()] == '[' || name[prefix.size()] == '.');
}

/// Parses the lines of one file in order.
class ChainReader {
 public:
  ChainReader(const std::filesystem::path& file, const ReadOptions& options, const RowSink& sink,
              std::size_t skip_count)
      : chain{.path = file}, options_(options), sink_(sink), skip_count_(skip_count) {}

  void read_line(std::string_view line) {
    if (++line_number_ == 1) {
      if (!begins_stan_csv(line))
        throw_error("this is not Stan CSV, which begins with a comment or with `lp__`");
      line = data::strip_byte_order_mark(line);
    }
    line = trim(line);
    if (line.starts_with('#')) {
      read_comment(trim(line.substr(1)));
    } else if (line.empty()) {
      return;
    } else if (chain.columns.empty()) {
      read_header(line);
    } else if (skip_count_ > 0) {
      --skip_count_;
    } else if (!in_warmup_) {
      read_row(line);
    }
  }

  ChainFile chain;

 private:
  [[noreturn]] void throw_error(std::string_view message) const {
    throw Error(Diagnostic{.code = DiagnosticCode::File,
                           .span = {.file = chain.path.string(), .line = line_number_},
                           .message = std::string(message)});
  }

  [[nodiscard]] bool is_set(std::string_view key, std::string_view value) const {
    return get_text(chain.settings, key) == value;
  }

  void discard_rows() {
    chain.draws.reset();
    chain.row_diagnostics.clear();
    chain.rows = 0;
  }

  void read_comment(std::string_view comment) {
    if (comment == "Adaptation terminated") {
      if (std::exchange(adapted_, true))
        throw_error("a second chain begins here, but a file must hold only one");
      if (!options_.reads_all_rows) discard_rows();
      in_warmup_ = false;
    }
    if (comment.starts_with(kEarlyStopComment)) chain.stopped_early = true;
    const std::size_t equals = comment.find('=');
    if (!chain.columns.empty() || equals == std::string_view::npos) return;
    const std::string_view value = comment.substr(equals + 1);
    chain.settings.emplace(trim(comment.substr(0, equals)), trim(value.substr(0, value.rfind("(Default)"))));
  }

  void read_header(std::string_view line) {
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
      end = std::min(line.find(',', start), line.size());
      chain.columns.push_back(element_name(trim(line.substr(start, end - start))));
    }
    row_.resize(chain.columns.size());
    is_parsed_.resize(chain.columns.size());
    select_columns();
    depth_ = require_column("treedepth__");
    divergent_ = require_column("divergent__");
    energy_ = require_column("energy__");
    if (options_.reads_all_rows) return;
    // Without parameters there is no warm-up, whatever the settings say.
    in_warmup_ =
        (is_set("save_warmup", "true") || is_set("save_warmup", "1")) && require_column("stepsize__");
    next_row_is_mean_ = is_set("method", "variational");
    keeps_last_row_only_ = is_set("method", "optimize");
  }

  void select_columns() {
    for (const std::string& variable : options_.variables) {
      const std::string prefix = variable.contains('[') ? variable : element_name(variable);
      bool found = false;
      for (std::size_t i = 0; i < chain.columns.size(); ++i) {
        if (is_element_of(chain.columns[i], prefix)) is_parsed_[i] = found = true;
      }
      if (!found) throw_unknown_variable(variable);
    }
    for (std::size_t i = 0; i < chain.columns.size(); ++i) {
      const std::string& name = chain.columns[i];
      if (options_.variables.empty()) is_parsed_[i] = name == "lp__" || !is_method_column(name);
      if (!is_parsed_[i]) continue;
      selected_columns_.push_back(i);
      chain.names.push_back(name);
    }
  }

  [[noreturn]] void throw_unknown_variable(std::string_view variable) const {
    std::vector<std::string_view> known;
    for (const std::string& name : chain.columns) {
      if (known.empty() || known.back() != get_variable_name(name)) known.push_back(get_variable_name(name));
    }
    throw Error(Diagnostic{.code = DiagnosticCode::Argument,
                           .span = {.file = chain.path.string()},
                           .message = fmt::format("the draws have no `{}`", variable),
                           .hint = fmt::format("they have {}", fmt::join(known, ", "))});
  }

  std::optional<std::size_t> require_column(std::string_view name) {
    const std::size_t column = std::ranges::find(chain.columns, name) - chain.columns.begin();
    if (column == chain.columns.size()) return std::nullopt;
    is_parsed_[column] = true;
    return column;
  }

  void read_row(std::string_view line) {
    if (std::exchange(next_row_is_mean_, false)) return;
    if (keeps_last_row_only_) discard_rows();
    parse(line);
    if (chain.rows++ == 0) {
      chain.first_row = line;
      if (!sink_) make_store(line.size());
    }
    values_.clear();
    for (const std::size_t column : selected_columns_) values_.push_back(row_[column]);
    if (sink_) return sink_(values_);
    chain.draws->append(values_);
    if (depth_ && divergent_ && energy_) {
      chain.row_diagnostics.push_back(
          {.energy = row_[*energy_],
           .depth = row_[*depth_] < 1e9 ? static_cast<int>(std::max(0.0, row_[*depth_])) : 0,
           .divergent = row_[*divergent_] != 0});
    }
  }

  void make_store(std::size_t row_bytes) {
    chain.draws = std::make_shared<DrawStore>(selected_columns_.size(), options_.draw_memory);
    std::error_code error;
    const std::uintmax_t bytes = std::filesystem::file_size(chain.path, error);
    if (!error) chain.draws->reserve(bytes / row_bytes * 5 / 4);
  }

  void parse(std::string_view line) {
    std::size_t column = 0;
    std::size_t start = 0;
    for (; column < row_.size() && start <= line.size(); ++column) {
      // A plain number ends at its comma, which then needs no search.
      std::size_t end =
          start + (is_parsed_[column] ? data::scan_plain_number(line.substr(start), row_[column]) : 0);
      if (end == start || (end < line.size() && line[end] != ',')) {
        end = std::min(line.find(',', start), line.size());
        if (is_parsed_[column]) row_[column] = parse_field(line.substr(start, end - start), column);
      }
      start = end + 1;
    }
    if (column < row_.size() || start <= line.size()) {
      throw_error(fmt::format("this row has {} values, but the header names {} columns",
                              1 + std::ranges::count(line, ','), row_.size()));
    }
  }

  [[nodiscard]] double parse_field(std::string_view field, std::size_t column) const {
    const auto parsed = data::parse_number(trim(field));
    if (!parsed)
      throw_error(fmt::format("{} is `{:.40}`, which is not a number", chain.columns[column], field));
    return parsed->real;
  }

  const ReadOptions& options_;
  const RowSink& sink_;
  std::size_t skip_count_;  ///< The number of leading rows that remain to be skipped.
  std::size_t line_number_ = 0;
  std::vector<double> row_;
  std::vector<double> values_;   ///< The selected elements of `row_`.
  std::vector<bool> is_parsed_;  ///< Other columns are counted, not parsed.
  std::vector<std::size_t> selected_columns_;
  std::optional<std::size_t> depth_;
  std::optional<std::size_t> divergent_;
  std::optional<std::size_t> energy_;
  bool in_warmup_ = false;
  bool adapted_ = false;
  bool next_row_is_mean_ = false;
  bool keeps_last_row_only_ = false;
};

enum class Extent { Header, All };

ChainFile read_file(const std::filesystem::path& file, Extent extent, const ReadOptions& options,
                    const RowSink& sink, std::size_t skip_count = 0) {
  std::vector<char> buffer(std::size_t{1} << 16U);
  std::ifstream stream;
  stream.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  stream.open(file, std::ios::binary);
  ChainReader reader(file, options, sink, skip_count);
  for (std::string line; std::getline(stream, line);) {
    // A line without a newline may end in the middle of a number, and still parse.
    if (stream.eof()) {
      reader.chain.has_partial_line = !line.starts_with('#');
    } else {
      reader.read_line(line);
    }
    if (extent == Extent::Header && !reader.chain.columns.empty()) return std::move(reader.chain);
  }
  if (!stream.eof()) throw_read_error(file, errno);
  return std::move(reader.chain);
}

/// The output of `generate_quantities` does not mark the rows that came from saved warm-up. Returns their
/// number if the file that its header names as `fitted_params` still matches it, and otherwise 0.
std::size_t count_unmarked_warmup_rows(const ChainFile& chain) {
  const std::filesystem::path fitted_file = get_text(chain.settings, "fitted_params");
  std::error_code ignored;
  if (!is_regular_file(fitted_file, ignored) || !is_regular_file(chain.path, ignored)) return 0;
  const auto count_rows = [&](bool reads_all_rows) {
    return read_file(fitted_file, Extent::All, {.variables = {"lp__"}, .reads_all_rows = reads_all_rows},
                     [](auto) {})
        .rows;
  };
  try {
    return count_rows(true) == chain.rows ? chain.rows - count_rows(false) : 0;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

bool is_stan_csv(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string line;
  return !std::getline(stream, line) || begins_stan_csv(line);
}

HeaderValues read_settings(const std::filesystem::path& file) {
  return read_file(file, Extent::Header, {}, {}).settings;
}

ChainFile read_chain_file(const std::filesystem::path& file, const ReadOptions& options,
                          const RowSink& sink) {
  ChainFile chain = read_file(file, Extent::All, options, sink);
  const std::size_t warmup_count = sink || options.reads_all_rows ? 0 : count_unmarked_warmup_rows(chain);
  if (warmup_count > 0) chain = read_file(file, Extent::All, options, sink, warmup_count);
  return chain;
}

}  // namespace ppc::storage
