#pragma once
#include <sys/stat.h>

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "ppc/diagnostic.h"

namespace ppc::data {

/// The text that a parser reads, without any byte-order mark. Only a window of a large file is in memory.
class Input {
 public:
  static constexpr std::size_t kWindow = std::size_t{256} << 10U;

  /// `text` must outlive this object.
  Input(std::string_view text, std::string origin);
  /// Throws `Error` if `file` cannot be read. A pipe is read completely.
  explicit Input(const std::filesystem::path& file, std::size_t window = kWindow);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] const std::string& get_origin() const { return origin_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Returns at least `min_bytes` of the text from `offset`, or all that remains. The view is valid until the
  /// next call. Throws `Error` if the file has changed since it was opened.
  [[nodiscard]] std::string_view read_from(std::size_t offset, std::size_t min_bytes) {
    if (offset < buffered_offset_ || offset + min_bytes > buffered_offset_ + buffered_.size())
      return load(offset, min_bytes);
    return buffered_.substr(offset - buffered_offset_);
  }
  /// Like `read_from`, but returns at most `count` bytes.
  [[nodiscard]] std::string_view read_range(std::size_t offset, std::size_t count) {
    return read_from(offset, count).substr(0, count);
  }
  /// Returns zero past the end.
  [[nodiscard]] char at(std::size_t offset) { return offset < size_ ? read_from(offset, 1).front() : '\0'; }

  /// Throws `Error` with `message`, the line and column of `offset`, and an excerpt.
  [[noreturn]] void throw_error_at(std::size_t offset, std::string message,
                                   DiagnosticCode code = DiagnosticCode::Data);

 private:
  void set_whole_text(std::string_view text);
  std::string_view load(std::size_t offset, std::size_t min_bytes);

  std::string origin_;
  std::size_t size_ = 0;
  std::string_view buffered_;
  std::size_t buffered_offset_ = 0;  ///< The offset of `buffered_`.
  std::string buffer_;

  // These are set for a file that is larger than the window.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  struct stat initial_status_{};
  std::size_t window_ = 0;
  std::size_t bom_size_ = 0;
};

}  // namespace ppc::data
