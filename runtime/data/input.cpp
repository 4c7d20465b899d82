#include "runtime/data/input.h"

#include <algorithm>
#include <cerrno>

#include "ppc/error.h"
#include "runtime/data/text.h"
#include "support/read_text.h"

namespace ppc::data {

Input::Input(std::string_view text, std::string origin) : origin_(std::move(origin)) { set_whole_text(text); }

Input::Input(const std::filesystem::path& file, std::size_t window)
    : origin_(file.string()), window_(window) {
  std::error_code size_error;
  if (std::filesystem::file_size(file, size_error) <= window || size_error) {
    set_whole_text(buffer_ = read_text(file));
    return;
  }
  file_.reset(std::fopen(file.c_str(), "rbe"));
  if (!file_ || fstat(fileno(file_.get()), &initial_status_) != 0) throw_read_error(file, errno);
  size_ = initial_status_.st_size;
  const std::string_view head = read_from(0, 3);
  bom_size_ = head.size() - strip_byte_order_mark(head).size();
  size_ -= bom_size_;
  buffered_.remove_prefix(bom_size_);
}

void Input::set_whole_text(std::string_view text) {
  buffered_ = strip_byte_order_mark(text);
  size_ = buffered_.size();
}

std::string_view Input::load(std::size_t offset, std::size_t min_bytes) {
  if (offset >= size_) return {};
  if (offset >= buffered_offset_ && buffered_offset_ + buffered_.size() == size_)
    return buffered_.substr(offset - buffered_offset_);
  buffered_ = {};
  buffered_offset_ = offset;
  buffer_.resize(std::min(std::max(window_, 2 * min_bytes), size_ - offset));
  const bool is_read = fseeko(file_.get(), static_cast<off_t>(bom_size_ + offset), SEEK_SET) == 0 &&
                       std::fread(buffer_.data(), buffer_.size(), 1, file_.get()) == 1;
  struct stat current_status{};
  if (std::ferror(file_.get()) != 0 || fstat(fileno(file_.get()), &current_status) != 0)
    throw_read_error(origin_, errno);
  if (!is_read || current_status.st_size != initial_status_.st_size ||
      current_status.st_mtim.tv_sec != initial_status_.st_mtim.tv_sec ||
      current_status.st_mtim.tv_nsec != initial_status_.st_mtim.tv_nsec) {
    throw Error(Diagnostic{.code = DiagnosticCode::File,
                           .span = {origin_},
                           .message = "the file changed while it was being read"});
  }
  return buffered_ = buffer_;
}

void Input::throw_error_at(std::size_t offset, std::string message, DiagnosticCode code) {
  offset = std::min(offset, size_);
  std::size_t line_feed_count = 0;
  std::size_t carriage_return_count = 0;
  std::size_t line_start = 0;
  for (std::size_t start = 0; start < offset; start += kWindow) {
    const std::string_view before = read_range(start, std::min(kWindow, offset - start));
    line_feed_count += std::ranges::count(before, '\n');
    carriage_return_count += std::ranges::count(before, '\r');
    if (const std::size_t end = before.find_last_of("\r\n"); end != std::string_view::npos) {
      line_start = start + end + 1;
    }
  }
  constexpr std::size_t kContextBytes = 40;  // Data files are often one very long line.
  const std::size_t column = offset - line_start;
  const std::size_t prefix_length = std::min(column, kContextBytes);
  std::string excerpt(get_first_line(read_range(offset - prefix_length, prefix_length + kContextBytes)));
  std::ranges::replace_if(excerpt, [](unsigned char byte) { return byte < ' '; }, ' ');
  throw Error(Diagnostic{.code = code,
                         .span = {.file = origin_,
                                  .line = 1 + std::max(line_feed_count, carriage_return_count),
                                  .column = column + 1,
                                  .length = 1,
                                  .excerpt = std::move(excerpt),
                                  .excerpt_offset = prefix_length},
                         .message = std::move(message)});
}

}  // namespace ppc::data
