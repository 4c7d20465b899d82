#pragma once
#include <csv.h>

#include <span>
#include <string_view>
#include <vector>

#include "runtime/data/input.h"

namespace ppc::data {

/// Iterates over the rows of delimited text, with libcsv. Lines may end in LF, CRLF or CR.
class Records {
 public:
  using Cells = std::span<const std::string_view>;

  /// Starts at `offset`. `input` must outlive this object.
  Records(Input& input, char delimiter, std::size_t offset = 0);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records() { csv_free(&parser_); }

  /// Advances to the next row. Returns false at the end of the text.
  bool read_next_row();

  /// Returns the trimmed cells, without trailing empty ones: a blank row has none.
  [[nodiscard]] Cells get_cells() const { return cells_; }
  /// Returns the number of cells, including trailing empty ones.
  [[nodiscard]] std::size_t get_width() const { return width_; }
  /// Returns whether a quotation mark is misplaced or never closed. The row then has no cells.
  [[nodiscard]] bool is_malformed() const { return is_malformed_; }
  /// Returns the raw text of the row. The view is valid until the input is next read.
  [[nodiscard]] std::string_view get_source_text() const {
    return input_.read_range(start_, position_ - start_);
  }
  [[nodiscard]] std::size_t get_offset() const { return start_; }
  /// Returns the 1-based line on which the row starts.
  [[nodiscard]] std::size_t get_line() const { return line_; }

 private:
  void start_parser();
  std::string_view read_line();
  void reserve_contents(std::size_t size);
  bool feed(std::string_view text);

  Input& input_;
  char delimiter_;
  csv_parser parser_{};
  std::size_t start_ = 0;
  std::size_t position_;
  std::size_t line_ = 0;
  std::size_t line_count_ = 0;
  bool is_complete_ = false;
  bool is_malformed_ = false;
  std::size_t width_ = 0;
  std::vector<char> contents_;  ///< The cells of the row, concatenated.
  std::size_t contents_size_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace ppc::data
