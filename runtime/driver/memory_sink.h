#pragma once
#include <vector>

#include "ppc/driver.h"
#include "ppc/posterior.h"

namespace ppc {

/// Collects draws in a `Posterior`.
class MemorySink final : public DrawSink {
 public:
  /// `posterior` must have its columns: the sampler's, if any, and then the saved ones. If its `values` have
  /// their final size already, the draws are written in place, and the run must have the planned length.
  MemorySink(Posterior& posterior, const DrawSource& source, const RunOptions& options);

  void write_draw(const Draw& draw, SavedValues values) override;
  void write_tuning(int chain, const Tuning& tuning) override { posterior_.chains[chain].tuning = tuning; }
  void close(const SampleReport& report, int draw_count) override;
  [[nodiscard]] ColumnSelector get_saved_draws() const override;

 private:
  void concatenate_chains(std::size_t values_per_chain);

  Posterior& posterior_;
  Thinning thinning_;
  std::size_t sampler_column_count_;
  std::size_t planned_row_count_;
  std::vector<std::vector<double>> buffers_;  ///< The rows of each chain that are not yet in `posterior_`.
};

}  // namespace ppc
