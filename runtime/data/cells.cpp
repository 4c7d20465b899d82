#include "runtime/data/cells.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/plain_number.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::data {
namespace {

/// Enough to report a few elements in each of many columns.
constexpr std::size_t kMaxOccurrenceCount = 1000;

std::optional<Number> parse_with_comma(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  thread_local std::string with_point;
  with_point = cell;
  with_point[comma] = '.';
  return parse_number(with_point);
}

/// Returns whether `mark` could be a thousands separator in the number `cell`, as in 12,345.
bool may_group_thousands(std::string_view cell, char mark) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t mark_index = cell.find(mark);
  return mark_index >= 1 && mark_index <= 3 && cell[0] != '0' && cell.size() == mark_index + 4 &&
         cell.find_first_of("eE") == std::string_view::npos;
}

std::string_view get_mark_name(char mark) { return mark == '.' ? "point" : "comma"; }

/// `levels` are in byte order. If all are numbers, sorts them by value, so that 2 precedes 10.
void sort_levels(std::vector<std::string>& levels) {
  const auto as_number = [](const std::string& level) {
    return parse_number(level).value_or(Number{NAN}).real;
  };
  if (std::ranges::none_of(levels, [](double x) { return std::isnan(x); }, as_number)) {
    std::ranges::sort(levels, {},
                      [&](const std::string& level) { return std::pair(as_number(level), level); });
  }
}

}  // namespace

bool is_nan_label(std::string_view cell) { return cell == "NaN" || cell == "nan"; }

std::optional<Number> parse_numeric_label(std::string_view label) {
  if (!label.contains(',')) return parse_number_or_boolean(label);
  return may_group_thousands(label, ',') ? std::nullopt : parse_with_comma(label);
}

void NumberReader::read(std::string_view cell, DataValue& value) {
  double plain = 0;
  if (!cell.empty() && scan_plain_number(cell, plain) == cell.size()) {
    record_mark('.', cell, value);
    append(value, {plain});
  } else if (const std::optional<Number> with_comma = parse_with_comma(cell)) {
    record_mark(',', cell, value);
    append(value, *with_comma);
  } else if (const std::optional<Number> number = parse_number_or_boolean(cell)) {
    record_mark('.', cell, value);
    append(value, *number);
  } else {
    append_non_number(value, cell);
  }
}

void NumberReader::record_mark(char mark, std::string_view cell, DataValue& value) {
  Evidence& found = get_evidence(mark);
  const bool is_full = found.occurrences.size() == kMaxOccurrenceCount;
  if ((is_full && found.is_proven) || !std::ranges::contains(cell, mark)) return;
  if (!is_full) found.occurrences.push_back({&value, value.reals.size(), std::string(cell)});
  found.is_proven |= !may_group_thousands(cell, mark);
}

void NumberReader::observe(std::string_view cell) {
  for (const char mark : {'.', ','}) {
    if (!cell.contains(mark) || may_group_thousands(cell, mark)) continue;
    get_evidence(mark).is_proven_by_unused |=
        (mark == '.' ? parse_number(cell) : parse_with_comma(cell)).has_value();
  }
}

char NumberReader::infer_decimal_mark(char default_mark) const {
  if (point_.is_proven != comma_.is_proven) return point_.is_proven ? '.' : ',';
  if (point_.is_proven || point_.is_proven_by_unused == comma_.is_proven_by_unused) return default_mark;
  return point_.is_proven_by_unused ? '.' : ',';
}

bool NumberReader::finalize(char mark) {
  const char other = mark == '.' ? ',' : '.';
  const bool is_mixed = !get_evidence(mark).occurrences.empty();
  const Hint hint = is_mixed ? Hint()
                             : Hint{fmt::format("if the {} is a decimal mark, use ", get_mark_name(other)),
                                    OptionReference{Option::Decimal, {other}}};
  const std::string explanation =
      is_mixed ? fmt::format(": other numbers have a decimal {}", get_mark_name(mark)) : "";
  for (const Occurrence& occurrence : get_evidence(other).occurrences) {
    mark_invalid(*occurrence.value,
                 {.position = occurrence.position,
                  .reason = fmt::format("is {}, which is ambiguous{}; write thousands without a separator",
                                        quote(occurrence.cell), explanation),
                  .hint = hint});
  }
  return is_mixed;
}

CategoricalEncoder::CategoricalEncoder(const std::vector<std::string>& levels) : given_levels_(levels) {
  for (const std::string& level : levels) provisional_codes_.emplace(level, provisional_codes_.size());
}

void CategoricalEncoder::accept_missing_value_labels(const std::vector<std::string>& levels) {
  if (!given_levels_.empty()) return;
  for (const std::string& level : levels) {
    if (is_missing_marker(level) || is_nan_label(level))
      provisional_codes_.emplace(level, provisional_codes_.size());
  }
}

bool CategoricalEncoder::has_level(std::string_view label) const {
  return provisional_codes_.contains(label);
}

void CategoricalEncoder::read(std::string_view cell, DataValue& value) {
  auto found = provisional_codes_.find(cell);
  if (found == provisional_codes_.end()) {
    if (is_missing_marker(cell)) return append_non_number(value, cell);
    if (is_nan_label(cell)) return append_missing(value, cell);
    if (!given_levels_.empty()) {
      return append_invalid(value, fmt::format("is {}, which is not among the levels {}", quote(cell),
                                               format_truncated_list(given_levels_)));
    }
    found = provisional_codes_.emplace(cell, provisional_codes_.size()).first;
  }
  append(value, {static_cast<double>(found->second)});
}

void CategoricalEncoder::finalize(DataValue& value, std::size_t column) const {
  std::vector<std::string> levels = given_levels_;
  if (levels.empty()) {
    for (const auto& [level, code] : provisional_codes_) levels.push_back(level);
    sort_levels(levels);
  }
  std::vector<std::int64_t> codes(levels.size());
  for (std::int64_t k = 0; k < std::ssize(levels); ++k) codes[provisional_codes_.at(levels[k])] = k + 1;
  for (std::size_t k = column; k < value.reals.size(); k += value.columns.size()) {
    if (std::isnan(value.reals[k])) continue;
    const std::int64_t code = codes[static_cast<std::size_t>(value.reals[k])];
    value.reals[k] = static_cast<double>(code);
    if (!value.integers.empty()) value.integers[k] = code;
  }
  value.columns[column].levels = std::move(levels);
}

}  // namespace ppc::data
