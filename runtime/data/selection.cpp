#include "runtime/data/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "runtime/data/encoding.h"
#include "runtime/data/errors.h"
#include "runtime/data/text.h"

namespace ppc::data {
namespace {

using Indices = std::vector<std::size_t>;

enum class Case { Exact, Ignored };

Indices find_columns(const Header& header, std::string_view name, Case letter_case) {
  Indices found;
  for (std::size_t k = 0; k < header.names.size() && !name.empty(); ++k) {
    const std::string& column = header.names[k];
    if (letter_case == Case::Exact ? column == name : equal_ignoring_case(column, name)) found.push_back(k);
  }
  return found;
}

/// Returns the index of the column `name`, if the table has it. Throws `Error` if several match.
std::optional<std::size_t> find_column(const Header& header, std::string_view name) {
  Indices found = find_columns(header, name, Case::Exact);
  if (found.empty()) found = find_columns(header, name, Case::Ignored);
  if (found.size() > 1)
    throw Error(DiagnosticCode::Argument, fmt::format("{} columns are named {}", found.size(), quote(name)));
  return found.empty() ? std::nullopt : std::optional(found.front());
}

/// Returns the columns for a name or a range `first:last`, or none if the table lacks them.
Indices find_range(const Header& header, std::string_view name) {
  if (const std::optional<std::size_t> column = find_column(header, name)) return {*column};
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos) return {};
  const std::optional<std::size_t> first = find_column(header, name.substr(0, colon));
  const std::optional<std::size_t> last = find_column(header, name.substr(colon + 1));
  if (!first || !last) return {};
  if (*first > *last)
    throw Error(DiagnosticCode::Argument, fmt::format("the range {} runs backwards", quote(name)));
  Indices range;
  for (std::size_t k = *first; k <= *last; ++k) range.push_back(k);
  return range;
}

class Selector {
 public:
  Selector(std::span<const RequiredVariable> variables, std::span<const Header> headers)
      : selections(headers.size()), variables_(variables), headers_(headers) {}

  void apply_gathering(const DataSources::Gathering& gathering) {
    const RequiredVariable& variable = find_required_variable(variables_, gathering.variable);
    if (!gathered_.insert(variable.name).second)
      throw Error(DiagnosticCode::Argument, "they are named twice");
    if (gathering.columns.empty()) throw Error(DiagnosticCode::Argument, "no column is named");
    const std::size_t table = find_table(gathering.columns);
    Selection selection{variable.name};
    for (const std::string& name : gathering.columns) {
      for (const std::size_t index : find_range(headers_[table], name)) selection.columns.push_back({index});
    }
    selection.is_matrix = selection.columns.size() > 1 || variable.rank == 2;
    selections[table].push_back(std::move(selection));
  }

  void match_by_name(const RequiredVariable& variable, bool is_given) {
    if (gathered_.contains(variable.name) || select(variable.name, Case::Exact) || is_given) return;
    const auto could_match = [&](const RequiredVariable& other) {
      return equal_ignoring_case(other.name, variable.name);
    };
    if (std::ranges::count_if(variables_, could_match) == 1) select(variable.name, Case::Ignored);
  }

  void apply_coding(const DataSources::Coding& coding) {
    if (std::set(coding.levels.begin(), coding.levels.end()).size() != coding.levels.size()) {
      throw Error(DiagnosticCode::Argument, "a level is listed twice");
    }
    bool is_used = false;
    for (std::size_t table = 0; table < headers_.size(); ++table) {
      const std::optional<std::size_t> named = find_column(headers_[table], coding.name);
      const bool names_variable = std::ranges::contains(variables_, coding.name, &RequiredVariable::name);
      for (Selection& selection : selections[table]) {
        for (Selection::Column& column : selection.columns) {
          const bool is_named =
              column.index == named && (!names_variable || headers_[table].names[*named] == coding.name);
          if (!is_named && selection.variable != coding.name) continue;
          if (column.coding != nullptr) throw Error(DiagnosticCode::Argument, "they are asked for twice");
          column.coding = &coding;
          is_used = true;
        }
      }
    }
    if (!is_used)
      throw Error(DiagnosticCode::Argument, "no column of that name fills a data variable",
                  {OptionReference{Option::Column, "VARIABLE=COLUMN"}, " binds a column to a variable"});
  }

  /// Links each selected column to its counterpart in `encoding`.
  void match_stored_columns(const DataEncoding& encoding) {
    for (std::size_t table = 0; table < headers_.size(); ++table) {
      for (Selection& selection : selections[table]) {
        std::vector<DataValue::Column> columns;
        columns.reserve(selection.columns.size());
        for (const Selection::Column& column : selection.columns)
          columns.push_back({headers_[table].names[column.index]});
        const RequiredVariable& variable = find_required_variable(variables_, selection.variable);
        for (std::size_t k = 0; k < columns.size(); ++k)
          selection.columns[k].stored = find_stored_column(encoding, variable, columns, k);
      }
    }
  }

  std::vector<std::vector<Selection>> selections;

 private:
  bool select(const std::string& variable, Case letter_case) {
    bool is_found = false;
    for (std::size_t table = 0; table < headers_.size(); ++table) {
      for (const std::size_t index : find_columns(headers_[table], variable, letter_case)) {
        selections[table].push_back({variable, {{index}}});
        is_found = true;
      }
    }
    return is_found;
  }

  /// Returns the index of the only table that has all of `names`.
  [[nodiscard]] std::size_t find_table(const std::vector<std::string>& names) const {
    if (headers_.empty()) throw Error(DiagnosticCode::Argument, "no CSV or TSV table is given");
    Indices tables;
    std::vector<std::string> mismatches;
    for (std::size_t table = 0; table < headers_.size(); ++table) {
      const Header& header = headers_[table];
      std::vector<std::string> missing_names;
      for (const std::string& name : names) {
        if (find_range(header, name).empty()) missing_names.push_back(quote(name));
      }
      if (missing_names.empty()) tables.push_back(table);
      mismatches.push_back(fmt::format("{} lacks {} (it has {})", header.origin,
                                       format_truncated_list(missing_names),
                                       format_truncated_list(header.names)));
    }
    if (tables.empty())
      throw Error(DiagnosticCode::Argument, fmt::to_string(fmt::join(mismatches, ", and ")));
    if (tables.size() > 1) {
      throw Error(
          DiagnosticCode::Argument,
          fmt::format("both {} and {} have them", headers_[tables[0]].origin, headers_[tables[1]].origin));
    }
    return tables.front();
  }

  std::span<const RequiredVariable> variables_;
  std::span<const Header> headers_;
  std::set<std::string> gathered_;
};

}  // namespace

std::vector<std::string> get_expected_column_names(const DataSources& sources,
                                                   std::span<const RequiredVariable> variables) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && !std::ranges::contains(names, name)) names.push_back(name);
  };
  for (const RequiredVariable& variable : variables) add(variable.name);
  for (const DataSources::Gathering& gathering : sources.gatherings) {
    for (const std::string& name : gathering.columns) {
      add(name);
      add(name.substr(0, name.find(':')));
    }
  }
  return names;
}

std::vector<std::vector<Selection>> select_columns(const DataSources& sources,
                                                   std::span<const RequiredVariable> variables,
                                                   std::span<const Header> headers, const Data& given,
                                                   std::vector<Diagnostic>& errors) {
  Selector selector(variables, headers);
  for (const DataSources::Gathering& gathering : sources.gatherings) {
    collect_errors(errors, "cannot take the columns for " + gathering.variable + ": ",
                   [&] { selector.apply_gathering(gathering); });
  }
  for (const RequiredVariable& variable : variables)
    selector.match_by_name(variable, given.contains(variable.name));
  for (const DataSources::Coding& coding : sources.codings) {
    collect_errors(errors, "cannot make codes for " + coding.name + ": ",
                   [&] { selector.apply_coding(coding); });
  }
  selector.match_stored_columns(sources.encoding);
  for (Selection& selection : std::views::join(selector.selections)) {
    selection.is_imputed = std::ranges::contains(sources.imputed, selection.variable);
    // A column with the name of a scalar is often a row number, which a deduced size overrides.
    selection.drops_incomplete_rows = sources.drops_incomplete_rows && !selection.is_imputed &&
                                      find_required_variable(variables, selection.variable).rank > 0;
  }
  return std::move(selector.selections);
}

}  // namespace ppc::data
