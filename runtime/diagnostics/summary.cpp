#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <limits>
#include <ranges>

#include "ppc/diagnostics.h"
#include "runtime/diagnostics/convergence.h"
#include "runtime/diagnostics/order.h"
#include "runtime/diagnostics/significance.h"
#include "runtime/diagnostics/sums.h"
#include "support/parallel.h"

namespace ppc {
namespace {

using namespace diagnostics;

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

/// Returns the sorted distances from the median of an even number of draws, by merging the two sides. A
/// branch would be unpredictable, and a merge without one is bound by latency, so the merges of the farther
/// and the nearer half are interleaved.
Sorted fold_about_median(Sorted sorted) {
  const double median = quantile(sorted, 0.5);
  const std::size_t half = sorted.size() / 2;
  for (Indexed& draw : sorted) draw.value = std::abs(draw.value - median);
  // The farthest draw of a range is at one of its ends.
  const auto take_farthest = [](const Indexed*& first, std::size_t last_offset) {
    const auto get_key = [](const Indexed& draw) { return std::bit_cast<std::uint64_t>(draw.value); };
    const std::size_t takes_first = get_key(*first) > get_key(first[last_offset]) ? 1 : 0;
    const Indexed farthest = first[last_offset & (takes_first - 1)];
    first += takes_first;
    return farthest;
  };
  const Indexed* outer = sorted.data();
  const Indexed* inner =
      outer + *std::ranges::partition_point(std::views::iota(0UZ, half + 1), [&](std::size_t i) {
        return i < half && sorted[i].value > sorted[i + half].value;
      });
  Sorted folded(sorted.size());
  for (std::size_t i = half; i-- > 0;) {
    folded[half + i] = take_farthest(outer, half + i);
    folded[i] = take_farthest(inner, i);
  }
  return folded;
}

/// Summarises columns of one shape, which share a table of normal scores.
class Summarizer {
 public:
  Summarizer(std::size_t chains, std::size_t length, std::span<const double> probabilities)
      : chains_(chains), length_(length), probabilities_(probabilities) {
    using namespace boost::math::policies;
    const boost::math::normal_distribution<double, policy<promote_double<false>>> normal;
    const std::size_t count = chains * (length - length % 2);
    for (std::size_t i = 0; i + 1 < 2 * count; ++i) {
      const double rank = 1 + 0.5 * static_cast<double>(i);
      scores_.push_back(boost::math::quantile(normal, (rank - 0.375) / (static_cast<double>(count) + 0.25)));
    }
  }

  [[nodiscard]] Summary operator()(std::span<const double> draws) const {
    const auto count = static_cast<double>(draws.size());
    Summary summary{
        compute_mean(draws), kNotANumber, kNotANumber, std::vector(probabilities_.size(), kNotANumber),
        kNotANumber,         kNotANumber, kNotANumber};
    Sorted sorted = sort(draws);
    if (draws.empty() || sorted.size() < draws.size()) return summary;

    std::ranges::transform(probabilities_, summary.quantiles.begin(),
                           [&](double probability) { return quantile(sorted, probability); });
    if (sorted.front().value == sorted.back().value) summary.mean = sorted.front().value;
    summary.sd = std::sqrt(compute_power_sums(draws, summary.mean).squares / (count - 1));
    if (!(summary.sd > 0) || length_ < 8) return summary;

    summary.mcse = summary.sd / std::sqrt(Autocovariances(draws, chains_).compute_ess());
    summary.mcse_sd = compute_sd_mcse(draws, summary);
    if (length_ % 2 == 1) drop_middle_draws(sorted);
    const std::size_t halves = 2 * chains_;
    const std::vector<double> scores = compute_normal_scores(sorted);
    Autocovariances bulk(scores, halves);
    summary.ess_bulk = bulk.compute_ess();
    const auto [low_tail, high_tail] = make_tail_indicators(sorted);
    summary.ess_tail = std::fmin(Autocovariances(low_tail, halves).compute_ess(),
                                 Autocovariances(high_tail, halves).compute_ess());
    const std::vector<double> folded_scores = compute_normal_scores(fold_about_median(std::move(sorted)));
    summary.rhat = std::fmax(bulk.compute_rhat(), Autocovariances(folded_scores, halves).compute_rhat());
    summary.rhat_p_value = compute_rhat_p_value({scores, folded_scores}, halves);
    summary.ess_p_value = compute_ess_p_value({scores, low_tail, high_tail}, halves);
    return summary;
  }

 private:
  /// The variance is the mean of the squared deviations, and the sd has half its relative error.
  [[nodiscard]] double compute_sd_mcse(std::span<const double> draws, const Summary& summary) const {
    std::vector<double> squares(draws.size());
    const double inverse_sd = 1 / summary.sd;
    std::ranges::transform(draws, squares.begin(), [inverse_sd, mean = summary.mean](double x) {
      return std::pow((x - mean) * inverse_sd, 2);
    });
    const auto count = static_cast<double>(draws.size());
    const double variance = compute_power_sums(squares, (count - 1) / count).squares / count;
    return 0.5 * summary.sd * std::sqrt(variance / Autocovariances(squares, chains_).compute_ess());
  }

  void drop_middle_draws(Sorted& sorted) const {
    const std::size_t middle = length_ / 2;
    std::erase_if(sorted, [&](const Indexed& draw) { return draw.index % length_ == middle; });
    for (Indexed& draw : sorted) draw.index -= (draw.index + middle) / length_;
  }

  /// Ties share the score of their mean rank.
  [[nodiscard]] std::vector<double> compute_normal_scores(const Sorted& sorted) const {
    std::vector<double> scores(sorted.size());
    for (std::size_t first = 0; first < sorted.size();) {
      std::size_t last = first;
      while (last + 1 < sorted.size() && sorted[last + 1].value <= sorted[first].value) [[unlikely]]
        ++last;
      const double score = scores_[first + last];
      for (; first <= last; ++first) scores[sorted[first].index] = score;
    }
    return scores;
  }

  /// Returns the indicators of the lowest and of the highest 5% of the draws.
  static std::array<std::vector<double>, 2> make_tail_indicators(const Sorted& sorted) {
    const auto make_indicator = [&](auto first, auto last) {
      std::vector<double> indicator(sorted.size());
      for (; first != last; ++first) indicator[first->index] = 1;
      return indicator;
    };
    const auto low_end = std::ranges::upper_bound(sorted, quantile(sorted, 0.05), {}, &Indexed::value);
    const auto high_start = std::ranges::lower_bound(sorted, quantile(sorted, 0.95), {}, &Indexed::value);
    return {make_indicator(sorted.begin(), low_end), make_indicator(high_start, sorted.end())};
  }

  std::size_t chains_;
  std::size_t length_;
  std::span<const double> probabilities_;
  std::vector<double> scores_;  ///< For ranks 1, 1.5, 2 and so on.
};

}  // namespace

void DrawTable::append(std::size_t chain, std::span<const double> row) {
  chains_[chain].insert(chains_[chain].end(), row.begin(), row.end());
}

std::size_t DrawTable::length() const {
  if (source_) return source_length_;
  if (columns_ == 0) return 0;
  return std::ranges::min_element(chains_, {}, &std::vector<double>::size)->size() / columns_;
}

std::vector<double> DrawTable::column(std::size_t index) const {
  const std::size_t rows = length();
  std::vector<double> draws(chains_.size() * rows);
  if (source_) {
    for (std::size_t chain = 0; chain < chains(); ++chain)
      source_(index, chain, std::span(draws).subspan(chain * rows, rows));
    return draws;
  }
  auto next = draws.begin();
  for (const std::vector<double>& chain : chains_) {
    for (std::size_t row = 0; row < rows; ++row) *next++ = chain[row * columns_ + index];
  }
  return draws;
}

std::vector<Summary> DrawTable::summarize(int threads, std::span<const double> probabilities) const {
  for (const double p : probabilities) {
    if (!(p >= 0 && p <= 1))
      throw Error(DiagnosticCode::Argument, fmt::format("the quantile {} is not between 0 and 1", p),
                  "write 0.05 for 5%");
  }
  const Summarizer summarizer(chains_.size(), length(), probabilities);
  std::vector<Summary> summaries(columns_);
  parallel_for(columns_, threads, [&](std::size_t index) { summaries[index] = summarizer(column(index)); });
  return summaries;
}

}  // namespace ppc
