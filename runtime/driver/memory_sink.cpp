#include "runtime/driver/memory_sink.h"

#include <algorithm>

#include "runtime/driver/posterior.h"
#include "runtime/storage/sampler_columns.h"

namespace ppc {

MemorySink::MemorySink(Posterior& posterior, const DrawSource& source, const RunOptions& options)
    : posterior_(posterior),
      thinning_(options.get_thinning()),
      sampler_column_count_(posterior.columns.size() - source.saved_columns.size()),
      planned_row_count_(thinning_.count_rows(options.draws)),
      buffers_(posterior.values.empty() ? options.chains : 0) {
  posterior.parameter_count = source.count_saved_parameters();
  for (int chain = 0; chain < options.chains; ++chain)
    posterior.chains.push_back({.seed = options.seed, .id = options.first_chain_id + chain});
}

void MemorySink::write_draw(const Draw& draw, SavedValues values) {
  PosteriorChain& chain = posterior_.chains[draw.chain];
  if (!draw.warmup && sampler_column_count_ > 0) chain.transitions.push_back(draw.transition);
  if (!values) return;
  const std::size_t width = posterior_.columns.size();
  if (buffers_.empty()) {
    std::ranges::copy(*values,
                      &posterior_.values[(draw.chain * planned_row_count_ + draw.iteration) * width]);
    return;
  }
  std::vector<double>& rows = draw.warmup ? chain.warmup_values : buffers_[draw.chain];
  if (!draw.warmup && rows.empty()) {
    // Reserved pages cost nothing until they are written. The other chains are later appended to the first.
    constexpr std::size_t kMaxReservedCount = 1U << 27U;
    const std::size_t count = std::min(kMaxReservedCount, planned_row_count_ * width);
    rows.reserve(std::min(kMaxReservedCount, draw.chain == 0 ? count * buffers_.size() : count));
  }
  const auto sampler_values = get_sampler_values(draw.transition);
  rows.append_range(std::span(sampler_values).first(sampler_column_count_));
  rows.append_range(*values);
}

void MemorySink::close(const SampleReport& report, int draw_count) {
  if (!buffers_.empty()) concatenate_chains(thinning_.count_rows(draw_count) * posterior_.columns.size());
  for (std::size_t i = 0; i < posterior_.chains.size(); ++i) {
    PosteriorChain& chain = posterior_.chains[i];
    if (std::ssize(chain.transitions) > draw_count) chain.transitions.resize(draw_count);
    chain.report = report.chains[i];
    chain.report.draws = draw_count;
  }
  posterior_.cancelled = report.cancelled;
  posterior_.rejection_cause = report.rejection_cause;
}

void MemorySink::concatenate_chains(std::size_t values_per_chain) {
  std::vector<double>& values = posterior_.values = std::move(buffers_.front());
  values.resize(values_per_chain);
  values.reserve(values_per_chain * buffers_.size());
  for (std::vector<double>& rows : std::span(buffers_).subspan(1)) {
    values.append_range(std::span(rows).first(values_per_chain));
    rows = std::vector<double>();
  }
  buffers_.clear();
}

ColumnSelector MemorySink::get_saved_draws() const {
  return [this](std::size_t first, std::size_t count) {
    return view_named_columns(posterior_, first, count, {buffers_.begin(), buffers_.end()});
  };
}

}  // namespace ppc
