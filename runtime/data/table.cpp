#include "runtime/data/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include "runtime/data/cells.h"
#include "runtime/data/limits.h"
#include "runtime/data/records.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::data {
namespace {

/// The number of leading rows used to estimate the table's length, and to inspect its unused columns.
constexpr std::size_t kSampleRowCount = 1000;

bool is_total_label(std::string_view cell) {
  constexpr std::array<std::string_view, 6> kLabels{"total", "totals", "grand total",
                                                    "sum",   "mean",   "average"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(kLabels,
                             [&](std::string_view label) { return equal_ignoring_case(cell, label); });
}

class TableReader {
 public:
  TableReader(Input& input, const Header& header, std::span<const Selection> selections)
      : input_(input),
        header_(header),
        records_(input, header.delimiter),
        values_(selections.size()),
        has_one_column_(std::ranges::count(header.names, "") + 1 == std::ssize(header.names)),
        is_used_(header.width) {
    for (std::size_t k = 0; k < selections.size(); ++k) add_targets(selections[k], values_[k]);
  }

  TableValues read(std::optional<char> decimal_mark) && {
    while (records_.read_next_row()) {
      if (records_.get_line() > header_.line) read_row();
    }
    const char default_mark = header_.delimiter == ';' ? ',' : '.';
    const char mark = decimal_mark.value_or(
        may_hold_row_numbers() ? default_mark : numbers_.infer_decimal_mark(default_mark));
    write_notes(numbers_.finalize(mark) && mark == ',');
    for (DataValue& value : values_) value.shape[0] = std::ssize(record_->lines);
    for (const Target& target : targets_) {
      if (target.encoder != nullptr) target.encoder->finalize(*target.value, target.column);
    }
    reject_total_row();
    return {std::move(values_), record_};
  }

 private:
  /// The destination of one cell of each row.
  struct Target {
    std::size_t cell = 0;
    DataValue* value = nullptr;
    std::size_t column = 0;  ///< An index into `value->columns`.
    CategoricalEncoder* encoder = nullptr;
    bool drops_incomplete_rows = false;
    double dropped_sum = 0;  ///< Of its numbers in the rows that were left out.
    std::size_t dropped_count = 0;

    [[nodiscard]] std::string_view get_cell(Records::Cells cells) const {
      return cell < cells.size() ? cells[cell] : "";
    }
  };

  /// Returns whether the last element of a column is the sum or the mean of the others, within a
  /// spreadsheet's rounding.
  static bool ends_in_total(const Target& target) {
    constexpr double kRelativeTolerance = 0.005;
    const DataValue& value = *target.value;
    const std::size_t stride = value.columns.size();
    const std::size_t last = value.reals.size() - stride + target.column;
    double sum = target.dropped_sum;
    std::size_t count = target.dropped_count;
    for (std::size_t k = target.column; k < last; k += stride) {
      if (std::isnan(value.reals[k])) continue;
      sum += value.reals[k];
      ++count;
    }
    const auto is_near = [&](double x) {
      return std::abs(value.reals[last] - x) <= kRelativeTolerance * std::abs(x);
    };
    return is_near(sum) || is_near(sum / static_cast<double>(count));
  }

  void add_targets(const Selection& selection, DataValue& value) {
    value = {.shape = {0}, .origin = input_.get_origin(), .table = record_};
    if (selection.is_matrix) value.shape.push_back(std::ssize(selection.columns));
    for (const auto& [cell, coding, stored] : selection.columns) {
      using enum DataValue::Column::Source;
      CategoricalEncoder* encoder =
          coding != nullptr ? &encoders_.try_emplace(coding, coding->levels).first->second : nullptr;
      const bool is_implicit = coding == nullptr && stored != nullptr;
      if (is_implicit) encoder = &implicit_encoders_.emplace_back(std::vector<std::string>());
      if (stored != nullptr) encoder->accept_missing_value_labels(stored->levels);
      targets_.push_back({cell, &value, value.columns.size(), encoder, selection.drops_incomplete_rows});
      const bool is_listed = coding != nullptr && !coding->levels.empty();
      value.columns.push_back({.name = header_.names[cell],
                               .source = is_implicit ? Implicit
                                         : is_listed ? Listed
                                                     : Inferred});
      is_used_[cell] = true;
      if (selection.is_imputed) imputed_cells_.insert(cell);
    }
  }

  void read_row() {
    if (records_.is_malformed()) {
      input_.throw_error_at(records_.get_offset(),
                            "a quotation mark in this row is misplaced, or never closed");
    }
    const bool is_blank = records_.get_cells().empty() && !is_row_of_missing_values();
    if (is_blank) return blank_lines_.push_back(records_.get_line());
    if (has_one_column_) {
      for (const std::size_t line : blank_lines_) add_blank_line(line);
    } else {
      skipped_row_count_ += blank_lines_.size();
    }
    blank_lines_.clear();

    if (has_valid_width()) {
      if (drop_if_incomplete(records_.get_cells())) return;
      add_cells();
    } else {
      add_invalid_row(records_.get_line(),
                      fmt::format("is in a row of {}, but the header has {}: {}",
                                  format_count(records_.get_width(), "cell"), header_.width,
                                  quote(get_first_line(records_.get_source_text()))));
    }
    last_row_offset_ = records_.get_offset();
  }

  /// Returns whether the current row, whose cells are all empty, is an observation. Some programs write `""`
  /// for a missing value in a table of one column.
  [[nodiscard]] bool is_row_of_missing_values() const {
    if (has_one_column_) return records_.get_source_text().contains('"');
    return imputed_cells_.size() == header_.names.size() && records_.get_width() > 1;
  }

  bool drop_if_incomplete(Records::Cells cells) {
    const auto is_incomplete = [&](const Target& target) {
      if (!target.drops_incomplete_rows) return false;
      const std::string_view cell = target.get_cell(cells);
      return (is_missing_marker(cell) || is_nan_label(cell)) &&
             (target.encoder == nullptr || !target.encoder->has_level(cell));
    };
    if (std::ranges::none_of(targets_, is_incomplete)) return false;
    ++record_->dropped_row_count;
    for (Target& target : targets_) {
      const std::optional<Number> number = parse_numeric_label(target.get_cell(cells));
      if (!number || std::isnan(number->real)) continue;
      target.dropped_sum += number->real;
      ++target.dropped_count;
    }
    return true;
  }

  /// Rows may have trailing separators if the first row does. Otherwise a long row may have shifted cells.
  bool has_valid_width() {
    if (max_width_ == 0) max_width_ = std::max(header_.width, records_.get_width());
    return records_.get_width() >= header_.names.size() && records_.get_width() <= max_width_ &&
           records_.get_cells().size() <= header_.width;
  }

  /// Adds a row whose elements are not in the text.
  void add_implicit_row(std::size_t line, const auto& append_element) {
    implicit_element_count_ += targets_.size();
    if (implicit_element_count_ > kMaxImplicitElements)
      input_.throw_error_at(records_.get_offset(), "too many rows do not fit the header",
                            DiagnosticCode::Limit);
    record_->lines.push_back(line);
    for (const Target& target : targets_) append_element(*target.value);
  }

  void add_invalid_row(std::size_t line, const std::string& reason) {
    add_implicit_row(line, [&](DataValue& value) { append_invalid(value, reason); });
  }

  void add_blank_line(std::size_t line) {
    if (drop_if_incomplete({})) return;
    add_implicit_row(line, [](DataValue& value) { append_missing(value, "a blank line"); });
  }

  void add_cells() {
    const Records::Cells cells = records_.get_cells();
    record_->lines.push_back(records_.get_line());
    for (const Target& target : targets_) {
      const std::string_view cell = target.get_cell(cells);
      if (target.encoder != nullptr) {
        target.encoder->read(cell, *target.value);
      } else {
        numbers_.read(cell, *target.value);
      }
    }
    if (record_->lines.size() > kSampleRowCount) return;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if (!is_used_[k]) numbers_.observe(cells[k]);
    }
    if (record_->lines.size() < kSampleRowCount) return;
    for (DataValue& value : values_) {
      reserve_by_extrapolation(value, records_.get_offset(), input_.size() - records_.get_offset());
    }
  }

  /// Under a header of one name, the rows `1,7` and `2,4` may be R's row names and a column of counts.
  [[nodiscard]] bool may_hold_row_numbers() const {
    const std::vector<double>& numbers = values_.front().reals;
    double row = 0;
    return header_.names.size() == 1 && header_.delimiter != ';' && numbers.size() > 1 &&
           std::ranges::all_of(numbers, [&](double x) { return std::floor(x) == ++row; });
  }

  /// The label is often in a column that the model does not read, so no other check would detect the row.
  void reject_total_row() {
    constexpr std::size_t kMinRowCount = 3;
    Records row(input_, header_.delimiter, last_row_offset_);
    if (record_->lines.size() < kMinRowCount || !row.read_next_row()) return;
    const auto label = std::ranges::find_if(row.get_cells(), is_total_label);
    if (label == row.get_cells().end()) return;
    for (const Target& target : targets_) {
      DataValue& value = *target.value;
      if (target.encoder != nullptr || !ends_in_total(target)) continue;
      const std::size_t last = value.reals.size() - value.columns.size() + target.column;
      mark_invalid(value,
                   {last, fmt::format("is {}, in a row marked {} that sums up the others; delete that row",
                                      value.reals[last], quote(*label))});
    }
  }

  void write_notes(bool has_decimal_commas) {
    std::vector<std::string>& notes = record_->notes;
    if (header_.line > 1) notes.push_back(fmt::format("the header is on line {}", header_.line));
    if (has_decimal_commas) notes.emplace_back("decimal commas");
    if (skipped_row_count_ > 0) notes.push_back(format_count(skipped_row_count_, "blank row") + " skipped");
    if (header_.names.front().empty()) notes.emplace_back("the first column has no name, and is not used");
    for (std::size_t k = 0; k < header_.names.size(); ++k) {
      if (!is_used_[k] && !header_.names[k].empty()) record_->unused_columns.push_back(header_.names[k]);
    }
  }

  Input& input_;
  const Header& header_;
  Records records_;
  std::vector<DataValue> values_;
  bool has_one_column_;
  std::vector<bool> is_used_;
  std::set<std::size_t> imputed_cells_;
  std::shared_ptr<TableRecord> record_ = std::make_shared<TableRecord>();
  std::vector<Target> targets_;
  NumberReader numbers_;
  std::map<const DataSources::Coding*, CategoricalEncoder> encoders_;
  std::deque<CategoricalEncoder> implicit_encoders_;
  std::vector<std::size_t>
      blank_lines_;  ///< The blank lines since the last row. Those at the end of the file are ignored.
  std::size_t max_width_ = 0;
  std::size_t skipped_row_count_ = 0;
  std::size_t implicit_element_count_ = 0;
  std::size_t last_row_offset_ = 0;  ///< The offset of the last row that is not blank.
};

}  // namespace

TableValues read_table(Input& input, const Header& header, std::span<const Selection> selections,
                       std::optional<char> decimal_mark) {
  return TableReader(input, header, selections).read(decimal_mark);
}

}  // namespace ppc::data
