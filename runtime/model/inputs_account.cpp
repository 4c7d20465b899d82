#include "runtime/model/inputs_account.h"

#include <fmt/format.h>

#include <array>

#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::model {
namespace {

constexpr std::size_t kMaxListedLevels = 100;

using Tables = std::map<std::string, const TableRecord*>;

Tables collect_tables(const Data& data) {
  Tables tables;
  for (const auto& [name, value] : data) {
    if (value.table) tables[value.origin] = value.table.get();
  }
  return tables;
}

std::string describe_levels(const DataValue& value) {
  std::string text;
  const std::vector<std::string>* previous = nullptr;
  for (const DataValue::Column& column : value.columns) {
    if (column.levels.empty() || (previous != nullptr && *previous == column.levels)) continue;
    previous = &column.levels;
    std::vector<std::string> codes;
    codes.reserve(column.levels.size());
    for (const std::string& level : column.levels)
      codes.push_back(fmt::format("{} = {}", codes.size() + 1, data::quote(level)));
    text += fmt::format("; {} coded {}", column.name, data::format_truncated_list(codes, kMaxListedLevels));
  }
  return text;
}

std::string describe_missing(const DataValue& value) {
  if (!value.is_imputed) return "";
  const std::size_t count = data::count_imputed_elements(value);
  return count == 0 ? "; nothing to impute"
                    : fmt::format("; {} imputed", data::format_count(count, "missing value"));
}

/// Returns the variable's name, its value or size, and its source.
std::array<std::string, 3> describe_input(const DeclaredInput& input, const Data& data,
                                          const DeducedSizes& deduced) {
  const auto found = data.find(input.name);
  if (found == data.end()) return {input.name, "empty", "not given"};
  const DataValue& value = found->second;
  std::string summary = fmt::format("[{}]", fmt::join(value.shape, ", "));
  if (value.reals.size() == 1) summary = "= " + data::format_element(value, 0);
  const auto size = deduced.find(input.name);
  if (size == deduced.end())
    return {input.name, summary,
            "from " + data::describe_source(value) + describe_missing(value) + describe_levels(value)};
  const auto& [reason, overridden, is_from_levels] = size->second;
  return {
      input.name, summary,
      fmt::format("from {}{}", reason, overridden ? ", not from " + data::describe_source(*overridden) : "")};
}

}  // namespace

std::map<std::string, std::vector<std::string>> find_unused_names(std::span<const DeclaredInput> inputs,
                                                                  const Data& data) {
  std::map<std::string, std::vector<std::string>> unused;
  for (const auto& [name, value] : data) {
    if (!std::ranges::contains(inputs, name, &DeclaredInput::name))
      unused[data::describe_source(value)].push_back(name);
  }
  for (const auto& [origin, table] : collect_tables(data)) {
    if (!table->unused_columns.empty()) unused[origin] = table->unused_columns;
  }
  return unused;
}

std::string format_account(std::span<const DeclaredInput> inputs, const Data& data,
                           const DeducedSizes& deduced) {
  std::vector<std::array<std::string, 3>> rows;
  std::array<std::size_t, 2> widths{};
  for (const DeclaredInput& input : inputs) {
    rows.push_back(describe_input(input, data, deduced));
    for (std::size_t k = 0; k < widths.size(); ++k) widths[k] = std::max(widths[k], rows.back()[k].size());
  }
  std::string text;
  for (const auto& [name, summary, source] : rows) {
    text += fmt::format("  {:<{}} {:<{}}  {}\n", name, widths[0], summary, widths[1], source);
  }
  for (const auto& [origin, table] : collect_tables(data)) {
    std::vector<std::string> notes = table->notes;
    if (const std::size_t count = table->dropped_row_count; count > 0) {
      notes.push_back(fmt::format("{} of {} dropped", data::format_count(count, "incomplete row"),
                                  count + table->lines.size()));
    }
    if (!notes.empty()) text += fmt::format("  In {}: {}\n", origin, fmt::join(notes, "; "));
  }
  for (const auto& [origin, names] : find_unused_names(inputs, data)) {
    text += fmt::format("  Not used from {}: {}\n", origin, data::format_truncated_list(names));
  }
  return text.empty() ? text : "Data:\n" + text;
}

}  // namespace ppc::model
