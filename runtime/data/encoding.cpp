#include "runtime/data/encoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ranges>

#include "runtime/data/cells.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc {
namespace {

using Column = DataValue::Column;
using Levels = std::vector<std::string>;

bool is_coded(const Column& column) { return !column.levels.empty(); }

std::string format_levels(const Levels& levels) {
  return data::format_truncated_list(Levels(std::from_range, std::views::transform(levels, data::quote)));
}

bool is_prefix(const Levels& prefix, const Levels& levels) {
  return std::ranges::mismatch(prefix, levels).in1 == prefix.end();
}

bool is_identifier(std::string_view text) {
  const auto is_word_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && std::ranges::all_of(text, is_word_character) && !data::parse_number(text);
}

bool is_valid_code(double code, const Levels& levels) {
  return code >= 1 && code <= static_cast<double>(levels.size()) && code == std::floor(code);
}

/// Returns the coded columns of `stored` for which `predicate(variable, column)` holds.
std::vector<const Column*> filter_coded_columns(const DataEncoding& stored, const auto& predicate) {
  std::vector<const Column*> columns;
  for (const DataEncoding::Variable& variable : std::views::values(stored.variables)) {
    for (const Column& column : variable.columns) {
      if (is_coded(column) && predicate(variable, column)) columns.push_back(&column);
    }
  }
  return columns;
}

/// Returns the candidate whose levels extend those of all the others, or null if two conflict.
const Column* find_longest_compatible(const std::vector<const Column*>& candidates) {
  if (candidates.empty()) return nullptr;
  const Column* longest =
      std::ranges::max(candidates, {}, [](const Column* column) { return column->levels.size(); });
  const auto is_compatible = [&](const Column* column) { return is_prefix(column->levels, longest->levels); };
  return std::ranges::all_of(candidates, is_compatible) ? longest : nullptr;
}

/// Looks up the codes of labels. A numeric label also matches by value, so `2.0` finds the level `2`.
class LevelIndex {
 public:
  explicit LevelIndex(const Levels& levels) {
    for (const auto& [index, level] : std::views::enumerate(levels)) {
      by_text_.emplace(level, index + 1);
      if (const auto key = parse_key(level)) by_value_.emplace(*key, index + 1);
    }
  }

  [[nodiscard]] bool has_numeric_levels() const { return !by_value_.empty(); }
  [[nodiscard]] bool contains_text(std::string_view label) const { return by_text_.contains(label); }

  [[nodiscard]] std::optional<std::int64_t> find_code(std::string_view label) const {
    if (const auto exact = by_text_.find(label); exact != by_text_.end()) return exact->second;
    const auto key = parse_key(label);
    if (!key || by_value_.count(*key) != 1) return std::nullopt;
    return by_value_.find(*key)->second;
  }

 private:
  using Key = std::pair<double, std::optional<std::int64_t>>;

  static std::optional<Key> parse_key(std::string_view label) {
    const std::optional<data::Number> number = data::parse_numeric_label(label);
    if (!number || std::isnan(number->real)) return std::nullopt;
    return Key(number->real, number->integer);
  }

  std::map<std::string_view, std::int64_t> by_text_;
  std::multimap<Key, std::int64_t> by_value_;
};

/// Recodes one column of a value to the levels of a stored column.
class ColumnRecoder {
 public:
  ColumnRecoder(const std::string& name, DataValue& value, std::size_t column_index, const Column& stored)
      : name_(name), value_(value), column_index_(column_index), stored_(stored), index_(stored.levels) {}

  /// `allows_extension` accepts listed levels that continue past the stored ones.
  void run(bool allows_extension) {
    if (value_.columns.empty() && !holds_labels()) return;
    if (value_.columns.empty()) value_.columns = {{name_}};
    Column& column = value_.columns[column_index_];
    if (column.source == Column::Source::Listed) {
      if (allows_extension && is_prefix(stored_.levels, column.levels)) return;
      if (!is_prefix(column.levels, stored_.levels)) {
        value_.error_message =
            fmt::format("the levels listed for {} are {}, but those of the fit are {}", name_,
                        format_levels(column.levels), format_levels(stored_.levels));
      }
    } else {
      if (!is_coded(column)) {
        if (!index_.has_numeric_levels()) return;
        convert_numbers_to_labels(column);
      }
      replace_codes(column);
      column.source = stored_.source;
    }
    column.levels = stored_.levels;
  }

 private:
  /// Returns the indices of the column's elements that are not missing.
  [[nodiscard]] std::vector<std::size_t> get_element_indices() const {
    std::vector<std::size_t> indices;
    const std::size_t stride = std::max<std::size_t>(value_.columns.size(), 1);
    for (std::size_t k = column_index_; k < value_.reals.size(); k += stride) {
      if (!std::isnan(value_.reals[k])) indices.push_back(k);
    }
    return indices;
  }

  /// Numbers that are not from a table are codes if they can be. Sets the error message if they could be
  /// either.
  bool holds_labels() {
    if (!index_.has_numeric_levels()) return false;
    bool are_codes = true;
    bool are_labels = true;
    bool do_readings_differ = false;
    for (const std::size_t k : get_element_indices()) {
      const std::optional<std::int64_t> code = index_.find_code(data::format_element(value_, k));
      are_codes &= is_valid_code(value_.reals[k], stored_.levels);
      are_labels &= code.has_value();
      do_readings_differ |= code && static_cast<double>(*code) != value_.reals[k];
    }
    if (are_codes && are_labels && do_readings_differ) {
      value_.error_message = fmt::format(
          "{} could hold codes or the fit's levels {}; give the levels as a table column or a categorical",
          name_, format_levels(stored_.levels));
    }
    return !are_codes;
  }

  void convert_numbers_to_labels(Column& column) {
    std::map<std::string, std::int64_t> codes;
    for (const std::size_t k : get_element_indices()) {
      const auto [entry, is_new] = codes.try_emplace(data::format_element(value_, k), std::ssize(codes) + 1);
      if (is_new) column.levels.push_back(entry->first);
      set_element(k, entry->second);
    }
  }

  /// Returns the stored code of each level of `column`, or nothing for an unseen level.
  [[nodiscard]] std::vector<std::optional<std::int64_t>> map_levels(const Column& column) const {
    std::vector<std::optional<std::int64_t>> codes;
    std::map<std::int64_t, int> label_counts;
    const bool may_hold_codes = column.source == Column::Source::Implicit && !index_.has_numeric_levels();
    for (const std::string& label : column.levels) {
      std::optional<std::int64_t> code = index_.find_code(label);
      if (code) ++label_counts[*code];
      const std::optional<data::Number> number = may_hold_codes ? data::parse_number(label) : std::nullopt;
      if (number && is_valid_code(number->real, stored_.levels))
        code = static_cast<std::int64_t>(number->real);
      codes.push_back(code);
    }
    // Labels that the new data distinguish, such as 1.1 and 1.10, must not be merged by value.
    for (const auto& [label, code] : std::views::zip(column.levels, codes)) {
      if (code && label_counts[*code] > 1 && !index_.contains_text(label)) code.reset();
    }
    return codes;
  }

  void replace_codes(const Column& column) {
    const std::vector<std::optional<std::int64_t>> codes = map_levels(column);
    const std::string stored_levels = format_levels(stored_.levels);
    for (const std::size_t k : get_element_indices()) {
      if (!is_valid_code(value_.reals[k], column.levels)) {
        data::mark_invalid(value_,
                           {k, fmt::format("is {}, which is not the code of a level", value_.reals[k])});
        continue;
      }
      const auto level = static_cast<std::size_t>(value_.reals[k]) - 1;
      if (const std::optional<std::int64_t> code = codes[level]) {
        set_element(k, *code);
      } else {
        data::mark_invalid(value_, {k, fmt::format("is {}, which is not among the levels of the fit: {}",
                                                   data::quote(column.levels[level]), stored_levels)});
      }
    }
  }

  void set_element(std::size_t k, std::int64_t code) {
    value_.reals[k] = static_cast<double>(code);
    if (!value_.integers.empty()) value_.integers[k] = code;
  }

  const std::string& name_;
  DataValue& value_;
  std::size_t column_index_;
  const Column& stored_;
  LevelIndex index_;
};

/// Matches by position. If the number of columns has changed, all stored columns must have the same levels.
const Column* find_in_same_variable(const DataEncoding& stored, const DataEncoding::Variable& variable,
                                    std::size_t column_count, std::size_t index) {
  const std::vector<Column>& columns = variable.columns;
  if (columns.empty()) return nullptr;
  const bool is_same_width = columns.size() == column_count;
  const Column& match = columns[is_same_width ? index : 0];
  const auto has_same_levels = [&](const Column& column) { return column.levels == match.levels; };
  if (!is_coded(match) || !(is_same_width || std::ranges::all_of(columns, has_same_levels))) return nullptr;
  if (!is_identifier(variable.upper_bound)) return &match;
  // Another column that indexes the same groups may have seen more of them.
  const Column* longest =
      find_longest_compatible(filter_coded_columns(stored, [&](const auto& other, const Column& column) {
        return other.upper_bound == variable.upper_bound && is_prefix(match.levels, column.levels);
      }));
  return longest != nullptr && longest->levels != match.levels ? longest : &match;
}

/// Keeps the candidates that have a level in common with `column`.
std::vector<const Column*> filter_overlapping(std::vector<const Column*> candidates, const Column& column) {
  std::erase_if(candidates, [&](const Column* candidate) {
    const LevelIndex index(candidate->levels);
    return std::ranges::none_of(column.levels,
                                [&](const std::string& label) { return index.find_code(label).has_value(); });
  });
  return candidates;
}

}  // namespace

bool DataEncoding::Variable::has_levels() const { return std::ranges::any_of(columns, is_coded); }

bool DataEncoding::has_levels() const {
  return std::ranges::any_of(std::views::values(variables), &Variable::has_levels);
}

void DataEncoding::restore_columns(Data& data) const {
  for (auto& [name, value] : data) {
    if (const auto found = variables.find(name); found != variables.end())
      value.columns = found->second.columns;
    if (value.origin.empty()) value.origin = "data";
  }
  for (const std::string& name : std::views::keys(sizes)) data.erase(name);
}

const Column* data::find_stored_column(const DataEncoding& stored, const RequiredVariable& variable,
                                       std::span<const Column> columns, std::size_t index) {
  if (const auto same = stored.variables.find(variable.name); same != stored.variables.end())
    return find_in_same_variable(stored, same->second, columns.size(), index);

  const Column no_column;
  const Column& column = columns.empty() ? no_column : columns[index];
  // Without a request for codes, only the declaration shows that a new variable is an index.
  const bool is_requested = is_coded(column) && column.source != Column::Source::Implicit;
  const auto has_same_bound = [&](const DataEncoding::Variable& other) {
    return !variable.upper_bound.empty() && other.upper_bound == variable.upper_bound;
  };
  const auto by_name = filter_coded_columns(stored, [&](const auto& other, const Column& candidate) {
    return equal_ignoring_case(candidate.name, column.name) && (is_requested || has_same_bound(other));
  });
  if (const Column* match = find_longest_compatible(by_name)) return match;
  if (!is_requested && (variable.rank == 0 || !is_identifier(variable.upper_bound))) return nullptr;
  const auto by_bound =
      filter_coded_columns(stored, [&](const auto& other, const Column&) { return has_same_bound(other); });
  const auto overlapping = filter_overlapping(by_bound, column);
  return find_longest_compatible(is_requested || !overlapping.empty() ? overlapping : by_bound);
}

void data::recode(const DataEncoding& stored, const RequiredVariable& variable, DataValue& value) {
  for (std::size_t k = 0; k < std::max<std::size_t>(value.columns.size(), 1) && value.error_message.empty();
       ++k) {
    const Column* match = find_stored_column(stored, variable, value.columns, k);
    if (match == nullptr) continue;
    // A bound such as `J + 1` provides for groups that the fit has not seen.
    const auto has_other_bound = [&](const DataEncoding::Variable& other, const Column& column) {
      return &column == match && !other.upper_bound.empty() && other.upper_bound != variable.upper_bound;
    };
    ColumnRecoder(variable.name, value, k, *match)
        .run(!filter_coded_columns(stored, has_other_bound).empty());
  }
}

void data::require_stored_levels(const DataEncoding& stored, const DataEncoding& current) {
  for (const auto& [name, variable] : current.variables) {
    const RequiredVariable declaration{.name = name, .rank = 1, .upper_bound = variable.upper_bound};
    for (const auto& [index, column] : std::views::enumerate(variable.columns)) {
      if (!is_coded(column) || column.source == Column::Source::Listed ||
          find_stored_column(stored, declaration, variable.columns, index) != nullptr)
        continue;
      throw Error(DiagnosticCode::Mismatch,
                  fmt::format("{} is coded from the levels {}, but the fit stores no levels for it, so its "
                              "codes may differ from the fit's",
                              name, format_levels(column.levels)),
                  {"list all levels in the order of the fit's codes: ",
                   OptionReference{Option::Codes, name + "=A,B,C"}});
    }
  }
}

std::optional<std::string> data::find_level_mismatch(const DataEncoding& a, const DataEncoding& b) {
  for (const auto& [name, variable] : a.variables) {
    const auto other = b.variables.find(name);
    if (other == b.variables.end()) continue;
    for (const auto& [first, second] : std::views::zip(variable.columns, other->second.columns)) {
      if (!is_coded(first) || !is_coded(second) || first.levels == second.levels) continue;
      return fmt::format("the levels of {} are {} in one and {} in the other", name,
                         format_levels(first.levels), format_levels(second.levels));
    }
  }
  return std::nullopt;
}

}  // namespace ppc
