#pragma once
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/diagnostic.h"

#pragma GCC visibility push(default)
namespace ppc {

/// Metadata of a CSV or TSV table.
struct TableRecord {
  std::vector<std::size_t> lines;  ///< The 1-based line number of each row.
  std::vector<std::string> unused_columns;
  std::vector<std::string> notes;     ///< Such as "2 blank rows skipped".
  std::size_t dropped_row_count = 0;  ///< The incomplete rows that were left out of `lines`.
};

/// The parsed value of one variable, before it is checked against a declaration.
struct DataValue {
  /// An element that is not a number. It is NaN in `reals`.
  struct InvalidElement {
    std::size_t position = 0;
    std::string reason;  ///< The predicate of a sentence about the element, such as "is missing (NA)".
    Hint hint{};
    bool is_text = false;  ///< It is text other than a missing-value marker.
    bool is_missing = false;
  };
  struct Column {
    /// How the levels were determined.
    enum class Source {
      Inferred,  ///< From the labels in the data, or from the categories of a categorical.
      Listed,    ///< By the caller, who thereby fixes the codes.
      Implicit,  ///< No codes were requested, but `DataSources::encoding` has levels for the column.
    };

    std::string name;
    std::vector<std::string> levels;  ///< If the column is coded, the labels of the codes 1, 2, ...
    Source source = Source::Inferred;

    bool operator==(const Column&) const = default;
  };

  std::vector<std::int64_t> shape;     ///< Empty for a scalar.
  std::vector<double> reals;           ///< All elements, in row-major order.
  std::vector<std::int64_t> integers;  ///< The exact elements. May be empty unless one exceeds 2^53.
  std::string origin;                  ///< The name of the file or other source, for messages.
  /// Makes its missing and NaN elements parameters of the model. Otherwise a missing element is an error.
  bool is_imputed = false;

  // These are errors only if the model declares the variable.
  std::string error_message;  ///< Why the whole value is invalid, such as ragged rows. Empty if it is valid.
  std::vector<InvalidElement> invalid_elements;  ///< The first few that are missing, and of the others.
  std::size_t invalid_count = 0;
  std::size_t missing_count = 0;  ///< The part of `invalid_count` that imputation can resolve.

  // These are set if the value is from a table.
  std::vector<Column> columns;
  std::shared_ptr<const TableRecord> table;
};

/// Named values: a model's data, or initial values. Field 2 of a tuple `t` is named `t.2`; in an array of
/// tuples the array's dimensions come first in each field's shape.
using Data = std::map<std::string, DataValue, std::less<>>;

/// How the labels in a model's data map to codes. Results store it, so that new data get the same codes.
struct DataEncoding {
  struct Variable {
    std::string upper_bound;                 ///< The source text of an int's upper bound, if it has one.
    std::vector<DataValue::Column> columns;  ///< Empty unless it came from a table or a categorical.

    [[nodiscard]] bool has_levels() const;
    bool operator==(const Variable&) const = default;
  };

  std::map<std::string, Variable, std::less<>> variables;  ///< Every variable of the data block.
  std::map<std::string, std::int64_t, std::less<>> sizes;  ///< The ints that were deduced from levels.

  [[nodiscard]] bool has_levels() const;
  /// Reattaches the columns to `data`, a result of `Model::data`, and removes `sizes` to be deduced again.
  void restore_columns(Data& data) const;
  bool operator==(const DataEncoding&) const = default;
};

/// The sources of a model's data. `Program::read_data` reads them, and `docs/data.md` gives the rules.
struct DataSources {
  struct Setting {
    std::string variable;
    std::string value;                                 ///< A number, or JSON.
    std::string origin = *format_flag({Option::Set});  ///< Becomes `DataValue::origin`.
  };
  struct Gathering {
    std::string variable;
    std::vector<std::string>
        columns;  ///< Columns of one table. `a:b` is the range of columns from `a` to `b`.
  };
  struct Coding {
    std::string name;                 ///< The name of a column, or of the variable that it fills.
    std::vector<std::string> levels;  ///< In code order. If empty, the sorted distinct labels are used.
  };

  std::vector<std::filesystem::path> files;  ///< JSON, R dumps and tables, distinguished by extension.
  std::vector<Setting> settings;
  std::vector<Gathering> gatherings;
  std::vector<Coding> codings;
  std::optional<char> decimal_mark;  ///< `.` or `,`, for tables in which it is ambiguous.
  /// A column that has levels here is read as labels without a coding. Pass it in `ModelOptions` too.
  DataEncoding encoding;
  std::vector<std::string> imputed;  ///< The variables for which to set `DataValue::is_imputed`.
  /// Leaves out each row of a table that lacks the value of a variable that is not imputed.
  bool drops_incomplete_rows = false;
};

/// Parses Stan's JSON format. Throws `Error` with the location of a syntax error.
[[nodiscard]] Data parse_json_data(std::string_view text, const std::string& origin);
/// Parses one JSON value, such as a nested array, as the variable `name`.
[[nodiscard]] Data parse_json_value(std::string_view text, const std::string& name,
                                    const std::string& origin);
/// Parses the assignments that R's `dump` and rstan's `stan_rdump` write.
[[nodiscard]] Data parse_r_dump(std::string_view text, const std::string& origin);
/// Reads `file` as an R dump if its extension is `.R`, `.Rdump` or `.Rdata`, ignoring case, and as JSON
/// otherwise. Throws `Error` for a table, since only `Program::read_data` can select its columns.
[[nodiscard]] Data read_data(const std::filesystem::path& file);

}  // namespace ppc
#pragma GCC visibility pop
