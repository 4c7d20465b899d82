#include "ppc/stan_csv.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <ctime>
#include <limits>
#include <utility>

#include "runtime/storage/shortest_decimal.h"
#include "support/write_file.h"

namespace ppc {
namespace {

/// The trailing spaces let `CsvWriter` correct the counts without moving a row.
constexpr std::string_view kPreamble = R"(stan_version_major = {}
stan_version_minor = {}
stan_version_patch = {}
model = {}
start_datetime = {:%F %T} UTC
{}model_fingerprint = {}
data_fingerprint = {}
{}stanc_version = ppc
stancflags = {}{:20}
)";

constexpr int kMaxDigits = std::numeric_limits<double>::max_digits10;

char* append_fields(char* out, std::span<const double> values, int digits) {
  if (digits == 0 || digits >= kMaxDigits) return storage::format_shortest_fields(out, values);
  for (const double x : values) {
    if (!std::isfinite(x) || (std::abs(x) < 0x1p31 && x == std::trunc(x))) {
      out = storage::format_shortest_field(out, x);
    } else {
      out = std::to_chars(out, out + storage::kMaxFieldWidth, x, std::chars_format::general, digits).ptr;
      *out++ = ',';
    }
  }
  return out;
}

}  // namespace

std::string element_name(std::string_view column) {
  std::string name;
  bool in_brackets = false;
  for (std::size_t i = 0; i < column.size(); ++i) {
    const char c = column[i];
    const bool starts_index =
        c == '.' && i + 1 < column.size() && std::isdigit(static_cast<unsigned char>(column[i + 1])) != 0;
    if (starts_index) {
      name += std::exchange(in_brackets, true) ? ',' : '[';
    } else if (c == '.' || c == ':') {
      name += std::exchange(in_brackets, false) ? "]." : ".";
    } else {
      name += c;
    }
  }
  return in_brackets ? name + ']' : name;
}

std::string format_elapsed_time(std::initializer_list<std::pair<std::string_view, double>> stages) {
  std::string text = "\n";
  const auto add = [&](std::string_view stage, double seconds) {
    text +=
        fmt::format("{:15}{:.6f} seconds ({})\n", text.size() == 1 ? " Elapsed Time:" : "", seconds, stage);
  };
  double total = 0;
  for (const auto& [stage, seconds] : stages) {
    add(stage, seconds);
    total += seconds;
  }
  if (stages.size() > 1) add("Total", total);
  return text + '\n';
}

CsvFile::CsvFile(std::filesystem::path path, CsvStyle style)
    : path_(std::move(path)), style_(style), buffer_(std::size_t{1} << 16U) {}

void CsvFile::begin(const CsvHeader& header, std::string_view leading, std::span<const std::string> columns) {
  if (!style_.replace && std::filesystem::exists(path_) && !std::filesystem::is_empty(path_))
    throw Error(DiagnosticCode::File, fmt::format("{} already exists", path_.string()));
  open(std::ios::trunc);
  const std::string encoding_line =
      header.data_encoding.empty() ? "" : fmt::format("data_encoding = {}\n", header.data_encoding);
  write_comment(fmt::format(kPreamble, kStanVersion[0], kStanVersion[1], kStanVersion[2], header.model,
                            fmt::gmtime(std::time(nullptr)), format_settings(header.settings),
                            header.model_fingerprint, header.data_fingerprint, encoding_line, header.flags,
                            ""));
  if (leading.empty() && columns.empty()) return;
  write_text(fmt::format("{}{}{}\n", leading, leading.empty() || columns.empty() ? "" : ",",
                         fmt::join(columns, ",")));
}

void CsvFile::reopen_at(std::uint64_t bytes) {
  if (is_open()) close();
  std::filesystem::resize_file(path_, bytes);
  size_ = bytes;
  open(std::ios::app);
}

void CsvFile::write_row(std::span<const double> leading, std::span<const double> values) {
  row_.resize((leading.size() + values.size()) * storage::kMaxFieldWidth);
  if (row_.empty()) return;
  char* const end = append_fields(append_fields(row_.data(), leading, style_.digits), values, style_.digits);
  end[-1] = '\n';
  write_text({row_.data(), end});
}

void CsvFile::write_comment(std::string_view text) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    write_text(fmt::format("# {}\n", text.substr(start, end - start)));
  }
}

void CsvFile::flush() {
  if (!stream_.flush()) close_and_throw();
}

void CsvFile::close() {
  flush();
  stream_.close();
  if (!stream_) throw_write_error(path_);
}

void CsvFile::open(std::ios::openmode mode) {
  stream_.rdbuf()->pubsetbuf(buffer_.data(), std::ssize(buffer_));
  stream_.open(path_, std::ios::binary | mode);
  if (!stream_) throw_write_error(path_);
}

void CsvFile::write_text(std::string_view text) {
  if (!(stream_ << text)) close_and_throw();
  size_ += text.size();
}

/// Closing writes the whole buffer again after the part that was written, so the file is truncated to that
/// part.
void CsvFile::close_and_throw() {
  const int reason = errno;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  stream_.close();
  if (!error) std::filesystem::resize_file(path_, size, error);
  errno = reason;
  throw_write_error(path_);
}

}  // namespace ppc
