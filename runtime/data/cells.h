// Converts the cells of a table to numbers.
#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/data.h"
#include "runtime/data/number.h"

namespace ppc::data {

/// Returns the value of a `label` that is a number or a boolean. A comma is read as the decimal mark unless
/// it could separate thousands.
[[nodiscard]] std::optional<Number> parse_numeric_label(std::string_view label);

[[nodiscard]] bool is_nan_label(std::string_view cell);

/// Reads numbers with either decimal mark. The mark is resolved only after the whole table, since `1,200` may
/// be 1200 or 1.2.
class NumberReader {
 public:
  /// Appends a number or an invalid element. `value` must not move until `finalize`.
  void read(std::string_view cell, DataValue& value);
  /// Collects evidence on the decimal mark from a cell that the model does not use.
  void observe(std::string_view cell);

  /// Returns the mark that the cells prove, or else `default_mark`.
  [[nodiscard]] char infer_decimal_mark(char default_mark) const;
  /// Marks the numbers that have the other decimal mark as invalid. Returns whether any number has `mark`.
  bool finalize(char mark);

 private:
  struct Occurrence {
    DataValue* value = nullptr;
    std::size_t position = 0;
    std::string cell;
  };
  struct Evidence {
    std::vector<Occurrence> occurrences;  ///< The first `kMaxOccurrenceCount`.
    bool is_proven = false;               ///< In some cell the mark cannot be a thousands separator.
    bool is_proven_by_unused = false;
  };

  void record_mark(char mark, std::string_view cell, DataValue& value);
  Evidence& get_evidence(char mark) { return mark == '.' ? point_ : comma_; }

  Evidence point_;
  Evidence comma_;
};

/// Converts labels to 1-based integer codes.
class CategoricalEncoder {
 public:
  /// If `levels` is empty, any label is a level.
  explicit CategoricalEncoder(const std::vector<std::string>& levels);

  /// Accepts those of `levels` that would otherwise mean a missing value, such as `NA`. It has no effect if
  /// the constructor was given levels.
  void accept_missing_value_labels(const std::vector<std::string>& levels);

  [[nodiscard]] bool has_level(std::string_view label) const;

  /// Appends a provisional code or an invalid element.
  void read(std::string_view cell, DataValue& value);
  /// Replaces the provisional codes in one column of `value`, after every cell has been read.
  void finalize(DataValue& value, std::size_t column) const;

 private:
  std::vector<std::string> given_levels_;
  std::map<std::string, std::size_t, std::less<>> provisional_codes_;
};

}  // namespace ppc::data
