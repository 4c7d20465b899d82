#pragma once
#include <cstddef>
#include <span>
#include <string>
#include <vector>

/// The plot data of one variable, computed from all of its finite draws.
namespace ppc::report {

/// Numbers quantized to 16 bits, which exceeds any screen resolution. Code 65535 represents a non-finite
/// number.
struct Packed {
  double low = 0;
  double high = 0;
  bool logarithmic = false;  ///< Chosen for positive numbers with a long upper tail.
  std::string codes;         ///< Base64, big-endian.
};

[[nodiscard]] Packed pack(std::span<const double> values);

/// Heights at evenly spaced positions.
struct Distribution {
  bool bars =
      false;  ///< If true, each height is the probability of the `step` integers from its position up.
  double first = 0;
  double step = 0;
  std::vector<double> heights;
};

inline constexpr std::size_t kRankBins = 20;

struct Figures {
  Distribution distribution;
  /// For each chain in order, the fraction of its draws in each bin of the pooled ranks.
  std::vector<double> ranks;
};

/// `draws` holds `chains` chains of one length.
[[nodiscard]] Figures make_figures(std::span<const double> draws, std::size_t chains);

}  // namespace ppc::report
