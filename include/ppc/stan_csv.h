#pragma once
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ppc/settings.h"
#include "ppc/thinning.h"

#pragma GCC visibility push(default)
namespace ppc {

/// Converts a column name to the program's syntax: `m.1.2` becomes `m[1,2]`, and `t.1:2` becomes `t[1].2`.
[[nodiscard]] std::string element_name(std::string_view column);

/// Formats one row of `columns` as JSON, in the format of data and initial values.
[[nodiscard]] std::string format_values_json(std::span<const std::string> columns,
                                             std::span<const double> values);

/// The version of CmdStan whose file format ppc writes.
inline constexpr std::array<int, 3> kStanVersion{2, 39, 0};

/// The metadata in the header of a Stan CSV file.
struct CsvHeader {
  std::string model;  ///< The name with its suffix, such as `radon_model`.
  Settings settings;
  std::string model_fingerprint;
  std::string data_fingerprint;
  std::string flags;
  std::string data_encoding;  ///< From `format_model_encoding`. The header omits it if it is empty.
};

struct CsvStyle {
  /// The number of significant digits, except in integers. If 0, the fewest that round-trip exactly.
  int digits = 0;
  bool replace = false;  ///< Whether a non-empty file is overwritten. If not, it is an error.
};

/// Formats the duration of each stage of a run, and then the total.
[[nodiscard]] std::string format_elapsed_time(
    std::initializer_list<std::pair<std::string_view, double>> stages);

/// A Stan CSV file of any method, written sequentially. Failures throw `Error`.
class CsvFile {
 public:
  explicit CsvFile(std::filesystem::path path, CsvStyle style = {});

  /// Creates the file and writes its header. `leading` is a comma-separated list of the method's columns.
  void begin(const CsvHeader& header, std::string_view leading, std::span<const std::string> columns);
  /// Truncates the file to `bytes`, and opens it for appending.
  void reopen_at(std::uint64_t bytes);
  void write_row(std::span<const double> leading, std::span<const double> values);
  /// Writes each line of `text` as a comment.
  void write_comment(std::string_view text);
  /// Passes every row to the operating system, so that it survives the process.
  void flush();
  void close();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_open() const { return stream_.is_open(); }
  /// Returns the number of bytes written.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  void open(std::ios::openmode mode);
  void write_text(std::string_view text);
  [[noreturn]] void close_and_throw();

  std::filesystem::path path_;
  CsvStyle style_;
  std::vector<char> buffer_;
  std::ofstream stream_;
  std::vector<char> row_;
  std::uint64_t size_ = 0;
};

/// These write the JSON files that accompany CmdStan's CSV, from which cmdstanpy 2 reads a run's settings and
/// metric.
void write_config_json(const std::filesystem::path& file, const CsvHeader& header);
void write_metric_json(const std::filesystem::path& file, const Tuning& tuning, MetricForm form);

/// Returns the name that headers use.
[[nodiscard]] std::string_view get_adaptation_name(Adaptation adaptation);

/// The metadata and columns that the files of a run's chains have in common.
struct CsvLayout {
  std::string model;
  std::string model_fingerprint;
  std::string data_fingerprint;
  std::string data_encoding;
  std::string data_file;
  std::string init;
  SampleOptions options;
  Thinning thinning;
  bool has_parameters = true;
  std::vector<std::string> columns;  ///< Those after the sampler's columns.
  CsvStyle style;
  /// Replaces the header that the fields above imply, except for its counts and id. No JSON files are then
  /// written.
  std::optional<CsvHeader> header;
};

/// A position between two rows of a chain's file, after its warm-up.
struct CsvOffset {
  std::uint64_t byte_count = 0;
  int warmup_count = 0;  ///< This and `draw_count` count the preceding transitions, saved or not.
  int draw_count = 0;
};

/// Streams one chain to a Stan CSV file, which it creates on the first write, and writes its settings and
/// metric to JSON files in the same directory. Failures throw `Error`.
class CsvWriter {
 public:
  CsvWriter(std::filesystem::path file, const CsvLayout& layout, int chain);

  /// Continues an existing file from `offset`. Complete rows after it are kept, and are not written again.
  /// The file is not modified yet.
  void resume(const CsvOffset& offset);

  /// Must receive every draw in order. `values` match the layout's columns. Returns whether a row was
  /// written.
  bool write_draw(const Draw& draw, SavedValues values);
  /// Ends the warm-up.
  void write_tuning(const Tuning& tuning);
  /// Returns the position after the last draw. `close` must not truncate the file before it.
  CsvOffset commit_offset();
  /// Passes every row to the operating system, so that it survives the process.
  void flush();
  /// Truncates the file to the first `draws` transitions after warm-up, and corrects the header's counts.
  void close(int draws, double warmup_seconds, double sampling_seconds);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  /// Returns whether writing has begun, and the file has neither been closed nor failed.
  [[nodiscard]] bool is_open() const { return file_.is_open(); }
  /// Returns the number of transitions after warm-up, before thinning, including those in a resumed file.
  [[nodiscard]] int count_draws() const;

 private:
  [[nodiscard]] CsvHeader make_header(int warmup, int draws) const;
  [[nodiscard]] int count_rows(int draws) const { return layout_.thinning.count_rows(draws); }
  /// Reads at most `count` complete rows after `offset_`. Returns their number, and the byte offset of their
  /// end.
  [[nodiscard]] std::pair<int, std::uint64_t> scan_rows(int count) const;
  [[nodiscard]] std::uint64_t size() const { return file_.is_open() ? file_.size() : resumed_size_; }
  void update_header_counts(int draws);
  void open();

  CsvFile file_;
  const CsvLayout& layout_;
  int chain_;
  std::uint64_t resumed_size_ = 0;             ///< The end of the last complete row of a resumed file, or 0.
  std::pair<int, int> header_counts_{-1, -1};  ///< The header's `num_warmup` and `num_samples`, if known.
  CsvOffset offset_;
  int row_count_ = 0;  ///< The number of rows in the file after warm-up.
  int warmup_count_ = 0;
  int draw_count_ = 0;
};

}  // namespace ppc
#pragma GCC visibility pop
