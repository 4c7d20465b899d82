#include "runtime/driver/csv_sink.h"

#include <fmt/format.h>

#include <fstream>

#include "ppc/encoding.h"
#include "runtime/storage/chain_file.h"
#include "runtime/storage/verdict_json.h"
#include "support/write_file.h"

namespace ppc {

RunFiles::RunFiles(const std::filesystem::path& directory, const RunOptions& options) {
  const std::int64_t first = options.first_chain_id;
  for (int chain = 0; chain < options.chains; ++chain)
    chains.push_back(directory / fmt::format("chain_{}.csv", first + chain));
  const std::string prefix = options.shares_directory || first != 1 ? fmt::format("chain_{}_", first) : "";
  checkpoint = directory / (prefix + "checkpoint.bin");
  verdict = directory / (prefix + std::string(storage::kVerdictFile));
}

CsvSink::CsvSink(const Model& model, const DrawSource& source, const RunOptions& options,
                 const std::filesystem::path& directory)
    : directory_(directory),
      files_(directory, options),
      layout_{.model = model.name(),
              .model_fingerprint = model.fingerprint(),
              .data_fingerprint = model.data_fingerprint(),
              .data_encoding = format_model_encoding(model),
              .data_file = options.data_file,
              .init = options.init,
              .options = options,
              .thinning = options.get_thinning(),
              .has_parameters = source.has_trajectories,
              .columns = source.get_saved_column_names()},
      lock_(files_.chains),
      stores_(storage::make_draw_stores(options.chains, 1 + layout_.columns.size(),
                                        layout_.thinning.count_rows(options.draws), options.draw_memory,
                                        directory)),
      planned_draw_count_(options.draws) {
  for (int chain = 0; chain < options.chains; ++chain)
    writers_.emplace_back(files_.chains[chain], layout_, chain);
}

void CsvSink::write_draw(const Draw& draw, SavedValues values) {
  if (writers_[draw.chain].write_draw(draw, values) && values && !draw.warmup)
    stores_[draw.chain]->append({&draw.transition.log_density, 1}, *values);
}

void CsvSink::close(const SampleReport& report, int draw_count) {
  for (std::size_t i = 0; i < writers_.size(); ++i) close_chain(writers_[i], draw_count, report.chains[i]);
}

void CsvSink::close_chain(CsvWriter& writer, int draw_count, const ChainReport& report) const {
  if (!writer.is_open()) return;
  writer.close(draw_count, report.warmup_seconds, report.sampling_seconds);
  if (draw_count >= planned_draw_count_) return;
  // The header now holds the actual count, as other readers require, so a comment records the planned one.
  std::ofstream stream(writer.path(), std::ios::app);
  stream << fmt::format("# {} {} draws\n", storage::kEarlyStopComment, planned_draw_count_);
  if (!stream.flush()) throw_write_error(writer.path());
}

ColumnSelector CsvSink::get_saved_draws() const { return std::bind_front(storage::view_stores, stores_); }

}  // namespace ppc
