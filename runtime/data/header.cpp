#include "runtime/data/header.h"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "runtime/data/errors.h"
#include "runtime/data/number.h"
#include "runtime/data/records.h"
#include "runtime/data/text.h"

namespace ppc::data {
namespace {

constexpr std::size_t kMaxHeaderLine = 200;
constexpr std::size_t kPrefixBytes = 1U << 16U;  ///< The delimiter must occur in this prefix of the file.
/// A table of one column parses the same with each delimiter, and gets the first, since a comma may be a
/// decimal mark.
constexpr std::string_view kDelimiters = "\t,;|";

bool is_number(std::string_view cell) { return parse_number(cell).has_value(); }

/// Ranks candidate header rows. A title may mention a variable, but the header scores higher.
struct HeaderScore {
  std::ptrdiff_t match_count = 0;
  bool is_all_text = false;
  std::size_t width = 0;

  auto operator<=>(const HeaderScore&) const = default;
};

struct Candidate {
  HeaderScore score;
  Header header;
};

HeaderScore score_row(Records::Cells cells, std::span<const std::string> expected_names) {
  const auto is_present = [&](const std::string& name) {
    return std::ranges::any_of(cells, [&](std::string_view cell) { return equal_ignoring_case(cell, name); });
  };
  return {std::ranges::count_if(expected_names, is_present), std::ranges::none_of(cells, is_number),
          cells.size()};
}

Candidate find_best_row(Input& input, char delimiter, std::span<const std::string> expected_names) {
  Candidate best;
  for (Records records(input, delimiter); records.read_next_row() && records.get_line() <= kMaxHeaderLine;) {
    const Records::Cells cells = records.get_cells();
    const HeaderScore score = score_row(cells, expected_names);
    if (best.score.is_all_text && !score.is_all_text) break;
    if (score.match_count > 0 && score > best.score) {
      best = {score,
              {.delimiter = delimiter,
               .line = records.get_line(),
               .names = {cells.begin(), cells.end()},
               .width = records.get_width()}};
    }
  }
  return best;
}

[[noreturn]] void throw_missing_header(Input& input, std::span<const std::string> expected_names) {
  const std::string_view text = input.read_range(0, kPrefixBytes);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw Error(make_data_error(input.get_origin(), "the file is empty"));
  throw Error(make_data_error(
      input.get_origin(),
      fmt::format("no column is named after any of {}; the table starts {}",
                  expected_names.empty() ? "the data, since the model has none"
                                         : format_truncated_list(expected_names),
                  quote(get_first_line(text.substr(start)))),
      {"a table needs a header, in UTF-8, and ", OptionReference{Option::Column, "VARIABLE=COLUMN"},
       " binds a column of another name"}));
}

void reject_data_above_header(Input& input, const Header& header) {
  for (Records records(input, header.delimiter);
       records.read_next_row() && records.get_line() < header.line;) {
    if (records.get_cells().size() == header.names.size() &&
        std::ranges::all_of(records.get_cells(), is_number)) {
      input.throw_error_at(records.get_offset(),
                           fmt::format("these data are above the header, on line {}", header.line));
    }
  }
}

/// R's `write.table` starts each row with a name that the header omits. An unquoted comma in a number or in
/// text also gives a row an extra cell, so the first cell must look like a row name too.
bool omits_row_names(Input& input, const Header& header, char delimiter) {
  Records records(input, delimiter);
  while (records.read_next_row() && (records.get_line() <= header.line || records.get_cells().empty())) {
  }
  if (records.get_line() <= header.line || records.get_cells().size() != header.width + 1) return false;
  const std::string_view first = records.get_cells().front();
  return records.get_source_text().starts_with('"') ||
         (delimiter != ',' && (first == "1" || !is_number(first)));
}

}  // namespace

Header find_header(Input& input, std::span<const std::string> expected_names) {
  const std::string prefix(input.read_range(0, kPrefixBytes));
  Candidate best;
  for (const char delimiter : kDelimiters) {
    if (delimiter != kDelimiters.front() && !prefix.contains(delimiter)) continue;
    Candidate candidate = find_best_row(input, delimiter, expected_names);
    if (candidate.score > best.score) best = std::move(candidate);
  }
  if (best.score.match_count == 0) throw_missing_header(input, expected_names);
  Header& header = best.header;
  header.origin = input.get_origin();
  reject_data_above_header(input, header);
  for (const char delimiter : kDelimiters) {
    if ((header.names.size() == 1 || delimiter == header.delimiter) &&
        omits_row_names(input, header, delimiter)) {
      header.delimiter = delimiter;
      header.names.insert(header.names.begin(), "");
      ++header.width;
      break;
    }
  }
  return header;
}

}  // namespace ppc::data
