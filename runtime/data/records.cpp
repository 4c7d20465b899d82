#include "runtime/data/records.h"

#include <algorithm>

#include "runtime/data/text.h"

namespace ppc::data {
namespace {

/// libcsv trims only unquoted cells.
std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

Records::Records(Input& input, char delimiter, std::size_t offset)
    : input_(input), delimiter_(delimiter), position_(offset) {
  start_parser();
}

void Records::start_parser() {
  // In lenient mode, a stray quotation mark would merge all rows up to the next one.
  csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(&parser_, delimiter_);
}

bool Records::read_next_row() {
  if (position_ == input_.size()) return false;
  start_ = position_;
  line_ = line_count_ + 1;
  contents_size_ = 0;
  cells_.clear();
  is_complete_ = is_malformed_ = false;
  while (!is_complete_ && !is_malformed_) {
    is_malformed_ = position_ == input_.size() || !feed(read_line()) || !feed("\n");
  }
  if (is_malformed_) {
    cells_.clear();
    csv_free(&parser_);
    start_parser();
  }
  width_ = cells_.size();
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return true;
}

std::string_view Records::read_line() {
  for (std::size_t lookahead = 1024;; lookahead *= 2) {
    const std::string_view text = input_.read_range(position_, lookahead);
    const std::string_view line = get_first_line(text);
    if (line.size() + 1 >= lookahead) continue;
    const std::size_t ending = text.substr(line.size()).starts_with("\r\n") ? 2 : 1;
    position_ = std::min(position_ + line.size() + ending, input_.size());
    ++line_count_;
    return line;
  }
}

void Records::reserve_contents(std::size_t size) {
  if (size <= contents_.size()) return;
  std::vector<char> larger = contents_;
  larger.resize(2 * size);
  for (std::string_view& cell : cells_)
    cell = {larger.data() + (cell.data() - contents_.data()), cell.size()};
  contents_.swap(larger);
}

bool Records::feed(std::string_view text) {
  reserve_contents(position_ - start_ + 1);
  const auto end_cell = [](void* cell, std::size_t size, void* self) {
    Records& records = *static_cast<Records*>(self);
    const std::string_view trimmed = trim({static_cast<const char*>(cell), size});
    char* const copy = records.contents_.data() + records.contents_size_;
    records.contents_size_ += trimmed.copy(copy, trimmed.size());
    records.cells_.emplace_back(copy, trimmed.size());
  };
  const auto end_row = [](int /*terminator*/, void* self) {
    static_cast<Records*>(self)->is_complete_ = true;
  };
  return csv_parse(&parser_, std::to_address(text.begin()), text.size(), end_cell, end_row, this) ==
         text.size();
}

}  // namespace ppc::data
