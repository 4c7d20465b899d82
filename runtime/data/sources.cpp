#include "runtime/data/sources.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "runtime/data/errors.h"
#include "runtime/data/formats.h"
#include "runtime/data/selection.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::data {
namespace {

/// Describes the first difference between `a` and `b`, if there is one.
std::optional<std::string> describe_difference(const std::string& name, const DataValue& a,
                                               const DataValue& b) {
  const std::size_t count = a.reals.size();
  if (count != b.reals.size())
    return fmt::format("{} against {}", format_count(count, "element"), b.reals.size());
  if (count > 1 && a.shape != b.shape) {
    return fmt::format("size {} against {}", fmt::join(a.shape, " x "), fmt::join(b.shape, " x "));
  }
  for (std::size_t k = 0; k < count; ++k) {
    if (a.reals[k] == b.reals[k] || (std::isnan(a.reals[k]) && std::isnan(b.reals[k]))) continue;
    return fmt::format("{} is {} against {}", element_name(name, a.shape, k), a.reals[k], b.reals[k]);
  }
  for (const auto& [first, second] : std::views::zip(a.columns, b.columns)) {
    if (!first.levels.empty() && !second.levels.empty() && first.levels != second.levels)
      return "their levels differ";
  }
  if (a.integers != b.integers) return "they differ in their last digits";
  if (a.invalid_count != b.invalid_count) return "only one has missing values";
  return std::nullopt;
}

class SourceMerger {
 public:
  SourceMerger(const DataSources& sources, std::span<const RequiredVariable> variables)
      : sources_(sources),
        variables_(variables),
        column_names_(get_expected_column_names(sources, variables)) {}

  Data read() && {
    for (const std::filesystem::path& file : sources_.files)
      collect_errors(errors_, "", [&] { open_file(file); });
    const bool has_every_table = errors_.empty();
    for (const DataSources::Setting& setting : sources_.settings) {
      collect_errors(errors_, fmt::format("cannot set {}: ", setting.variable),
                     [&] { apply_setting(setting); });
    }
    if (has_every_table) read_tables();
    for (const std::string& name : sources_.imputed) {
      collect_errors(errors_, fmt::format("cannot impute {}: ", name),
                     [&] { find_required_variable(variables_, name); });
      if (const auto found = data_.find(name); found != data_.end()) found->second.is_imputed = true;
    }
    if (!errors_.empty()) throw Error(std::move(errors_));
    return std::move(data_);
  }

 private:
  void open_file(const std::filesystem::path& file) {
    if (detect_format(file) != Format::Table) return add_all(read_data(file));
    auto input = std::make_unique<Input>(file);
    headers_.push_back(find_header(*input, column_names_));
    tables_.push_back(std::move(input));
  }

  void apply_setting(const DataSources::Setting& setting) {
    const std::string& name = setting.variable;
    const auto is_field = [&](const RequiredVariable& variable) {
      return variable.name.starts_with(name + ".");
    };
    if (std::ranges::none_of(variables_, is_field)) find_required_variable(variables_, name);
    if (setting.value.starts_with('[') || setting.value.starts_with('{')) {
      return add_all(parse_json_value(setting.value, name, setting.origin));
    }
    DataValue value{.origin = setting.origin};
    if (const std::optional<Number> number = parse_number_or_boolean(setting.value)) {
      append(value, *number);
    } else {
      append_non_number(value, setting.value);
    }
    add(name, std::move(value));
  }

  void read_tables() {
    const auto selections = select_columns(sources_, variables_, headers_, data_, errors_);
    if (!errors_.empty()) return;
    for (std::size_t k = 0; k < tables_.size(); ++k) {
      collect_errors(errors_, "", [&] { add_table(*tables_[k], headers_[k], selections[k]); });
    }
  }

  void add_table(Input& input, const Header& header, std::span<const Selection> selections) {
    if (selections.empty()) {
      throw Error(make_data_error(
          input.get_origin(),
          fmt::format("none of the columns {} fills a data variable", format_truncated_list(header.names)),
          {"another letter case is enough only if one variable alone can match, and is not given elsewhere; ",
           OptionReference{Option::Column, "VARIABLE=COLUMN"}, " binds any column"}));
    }
    TableValues table = read_table(input, header, selections, sources_.decimal_mark);
    records_[table.record.get()] = table.record;
    for (std::size_t k = 0; k < selections.size(); ++k)
      add(selections[k].variable, std::move(table.values[k]));
  }

  void add_all(Data values) {
    for (auto& [name, value] : values) add(name, std::move(value));
  }

  void add(const std::string& name, DataValue value) {
    const auto found = data_.find(name);
    if (found == data_.end()) {
      data_.emplace(name, std::move(value));
      return;
    }
    DataValue& existing = found->second;
    const auto variable = std::ranges::find(variables_, name, &RequiredVariable::name);
    if (variable != variables_.end() && variable->is_size &&
        (is_nonscalar_column(existing) || is_nonscalar_column(value))) {
      if (!is_nonscalar_column(value)) std::swap(existing, value);
      records_.at(value.table.get())->unused_columns.push_back(value.columns.front().name);
    } else if (!value.error_message.empty()) {
      existing = std::move(value);
    } else if (existing.error_message.empty()) {
      if (const std::optional<std::string> difference = describe_difference(name, existing, value)) {
        existing.error_message = fmt::format("{} is given by both {} and {}, and they conflict: {}", name,
                                             describe_source(existing), describe_source(value), *difference);
      }
    }
  }

  const DataSources& sources_;
  std::span<const RequiredVariable> variables_;
  std::vector<std::string> column_names_;
  std::vector<std::unique_ptr<Input>> tables_;
  std::vector<Header> headers_;
  std::map<const TableRecord*, std::shared_ptr<TableRecord>> records_;
  Data data_;
  std::vector<Diagnostic> errors_;
};

}  // namespace

Data read_sources(const DataSources& sources, std::span<const RequiredVariable> variables) {
  return SourceMerger(sources, variables).read();
}

}  // namespace ppc::data
