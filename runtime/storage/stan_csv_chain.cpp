#include <fmt/format.h>

#include <limits>
#include <tuple>
#include <utility>

#include "ppc/stan_csv.h"
#include "runtime/storage/run_json.h"
#include "runtime/storage/sampler_columns.h"
#include "support/write_file.h"

namespace ppc {
namespace {

Setting make_algorithm_setting(const CsvLayout& layout) {
  if (!layout.has_parameters) return choice("algorithm", "fixed_param");
  const SampleOptions& options = layout.options;
  return choice("algorithm", "hmc",
                {choice("engine", "nuts", {{"max_depth", options.max_depth}}),
                 choice("metric", std::string(get_metric_name(options.metric))),
                 {"metric_file", ""},
                 {"stepsize", options.step_size.value_or(1)}});
}

/// Returns the part of CmdStan's argument tree that readers use. The counts and the id are left unset.
CsvHeader make_default_header(const CsvLayout& layout, const std::filesystem::path& file) {
  const SampleOptions& options = layout.options;
  const bool adapts = layout.has_parameters && options.warmup != 0 && options.adaptation != Adaptation::None;
  const Settings sample{{"num_samples"},
                        {"num_warmup"},
                        {"save_warmup", layout.thinning.saves_warmup()},
                        {"thin", layout.thinning.get_period()},
                        group("adapt", {{"engaged", adapts}, {"delta", options.target_acceptance}}),
                        make_algorithm_setting(layout),
                        {"num_chains", 1}};
  const Settings output{{"file", file.string()}, {"diagnostic_file", ""}, {"refresh", 0}, {"sig_figs", 17}};
  return {.model = layout.model + "_model",
          .settings = {choice("method", "sample", sample),
                       {"id"},
                       group("data", {{"file", layout.data_file}}),
                       {"init", layout.init},
                       group("random", {{"seed", fmt::to_string(options.seed)}}),
                       group("output", output),
                       {"num_threads", 1}},
          .model_fingerprint = layout.model_fingerprint,
          .data_fingerprint = layout.data_fingerprint,
          .flags = fmt::format("--adaptation {}", get_adaptation_name(options.adaptation)),
          .data_encoding = layout.data_encoding};
}

std::filesystem::path get_sidecar_path(std::filesystem::path csv, std::string_view kind) {
  return csv.replace_filename(fmt::format("{}_{}.json", csv.stem().string(), kind));
}

std::string format_metric(const Tuning& tuning, MetricForm form) {
  if (form == MetricForm::Unit) return "No free parameters for unit metric";
  if (form != MetricForm::Dense) {
    return fmt::format("Diagonal elements of inverse mass matrix:\n{}\n",
                       fmt::join(tuning.inverse_metric_diagonal, ", "));
  }
  std::string text = "Elements of inverse mass matrix:\n";
  for (const std::span<const double> row : get_dense_metric_rows(tuning))
    text += fmt::format("{}\n", fmt::join(row, ", "));
  return text;
}

}  // namespace

std::string_view get_adaptation_name(Adaptation adaptation) {
  switch (adaptation) {
    case Adaptation::Pooled: return "pooled";
    case Adaptation::Stan: return "stan";
    case Adaptation::None: break;
  }
  return "none";
}

CsvWriter::CsvWriter(std::filesystem::path file, const CsvLayout& layout, int chain)
    : file_(std::move(file), layout.style), layout_(layout), chain_(chain) {}

CsvHeader CsvWriter::make_header(int warmup, int draws) const {
  CsvHeader header = layout_.header ? *layout_.header : make_default_header(layout_, path());
  find_setting(header.settings, "num_samples").assign(draws);
  find_setting(header.settings, "num_warmup").assign(warmup);
  find_setting(header.settings, "id").assign(layout_.options.first_chain_id + chain_);
  return header;
}

int CsvWriter::count_draws() const { return std::max(draw_count_, layout_.thinning.count_draws(row_count_)); }

std::pair<int, std::uint64_t> CsvWriter::scan_rows(int count) const {
  std::ifstream stream(path(), std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(offset_.byte_count));
  int found = 0;
  std::uint64_t end = offset_.byte_count;
  for (std::string line;
       found < count && std::getline(stream, line) && !stream.eof() && !line.starts_with('#'); ++found)
    end += line.size() + 1;
  return {found, end};
}

void CsvWriter::resume(const CsvOffset& offset) {
  std::ifstream stream(path(), std::ios::binary);
  if (stream.seekg(static_cast<std::streamoff>(offset.byte_count) - 1).get() != '\n') {
    throw Error(
        DiagnosticCode::File,
        fmt::format("{} has been removed, truncated or changed since the run wrote it", path().string()));
  }
  offset_ = offset;
  warmup_count_ = offset.warmup_count;
  draw_count_ = offset.draw_count;
  std::tie(row_count_, resumed_size_) = scan_rows(std::numeric_limits<int>::max());
  row_count_ += count_rows(draw_count_);
}

CsvOffset CsvWriter::commit_offset() {
  // The last draw precedes the last row only while a resumed run catches up with its file.
  const bool is_catching_up = count_rows(draw_count_) < row_count_;
  return offset_ = {is_catching_up
                        ? scan_rows(count_rows(draw_count_) - count_rows(offset_.draw_count)).second
                        : size(),
                    warmup_count_, draw_count_};
}

void CsvWriter::flush() {
  open();
  file_.flush();
}

bool CsvWriter::write_draw(const Draw& draw, SavedValues values) {
  ++(draw.warmup ? warmup_count_ : draw_count_);
  if (!values || (!draw.warmup && count_rows(draw_count_) <= row_count_)) return false;
  open();
  const auto sampler_values = get_sampler_values(draw.transition);
  file_.write_row(std::span(sampler_values).first(get_sampler_columns(layout_.has_parameters).size()),
                  *values);
  if (!draw.warmup) ++row_count_;
  return true;
}

void CsvWriter::write_tuning(const Tuning& tuning) {
  open();
  if (layout_.has_parameters) {
    const MetricForm form = layout_.options.metric;
    if (!layout_.header) write_metric_json(get_sidecar_path(path(), "metric"), tuning, form);
    file_.write_comment(fmt::format("Adaptation terminated\nStep size = {}\n{}", tuning.step_size,
                                    format_metric(tuning, form)));
  }
  commit_offset();
}

/// Edits the header in place, since another process may have written it, and moves no row.
void CsvWriter::update_header_counts(int draws) {
  if (std::exchange(header_counts_, {warmup_count_, draws}) == std::pair(warmup_count_, draws)) return;
  std::fstream stream(path(), std::ios::binary | std::ios::in | std::ios::out);
  if (!stream) throw_write_error(path());
  std::string text;
  std::size_t length = 0;
  for (std::string line; std::getline(stream, line) && line.starts_with('#');) {
    length += line.size() + 1;
    for (const auto& [key, count] :
         {std::pair("#     num_samples = ", draws), {"#     num_warmup = ", warmup_count_}}) {
      if (line.starts_with(key)) line = fmt::format("{}{}", key, count);
    }
    text += line + '\n';
  }
  text.erase(text.find_last_not_of(" \n") + 1);
  if (text.size() >= length)
    throw Error(DiagnosticCode::File, fmt::format("the header of {} has been changed", path().string()));
  stream.seekp(0) << text << std::string(length - 1 - text.size(), ' ') << '\n';
  if (!stream.flush()) throw_write_error(path());
}

void CsvWriter::close(int draws, double warmup_seconds, double sampling_seconds) {
  if (!file_.is_open()) return;
  file_.flush();
  if (count_rows(draws) < row_count_)
    file_.reopen_at(scan_rows(count_rows(draws) - count_rows(offset_.draw_count)).second);
  update_header_counts(draws);
  file_.write_comment(format_elapsed_time({{"Warm-up", warmup_seconds}, {"Sampling", sampling_seconds}}));
  file_.close();
  if (!layout_.header)
    write_config_json(get_sidecar_path(path(), "config"), make_header(warmup_count_, draws));
}

void CsvWriter::open() {
  if (file_.is_open()) return;
  if (resumed_size_ > 0) {
    file_.reopen_at(resumed_size_);
    return update_header_counts(layout_.options.draws);
  }
  header_counts_ = {layout_.options.warmup.value_or(warmup_count_), layout_.options.draws};
  CsvHeader csv_header = make_header(header_counts_.first, header_counts_.second);
  // rstan 2.32 cannot read a file that has `true` or `false` here, as CmdStan's do.
  find_setting(csv_header.settings, "save_warmup").value = layout_.thinning.saves_warmup() ? 1 : 0;
  file_.begin(csv_header, fmt::to_string(fmt::join(get_sampler_columns(layout_.has_parameters), ",")),
              layout_.columns);
}

}  // namespace ppc
