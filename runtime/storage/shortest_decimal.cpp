#include "runtime/storage/shortest_decimal.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "support/x86.h"

namespace ppc::storage {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int kFractionBits = 60;
constexpr std::uint64_t kFixedPointOne = std::uint64_t{1} << kFractionBits;
constexpr std::uint64_t kHiddenBit = std::uint64_t{1} << 52U;
constexpr std::uint64_t kAsciiZeros = 0x3030303030303030;

/// The fast path covers 2^kMinExponent ≤ |x| < 2^(kMaxExponent + 1). Below that, half a `DecimalScale::ulp`
/// is not exact. Above it, the decimal point can be outside the first eight characters.
constexpr int kMinExponent = -31;
constexpr int kMaxExponent = 22;

/// The power of ten that scales the spacing of the doubles with one binary exponent into [1, 10).
struct DecimalScale {
  std::uint64_t ulp;  ///< The scaled spacing, in fixed point.
  int power;
};

constexpr auto kDecimalScales = [] {
  std::array<DecimalScale, kMaxExponent - kMinExponent + 1> scales{};
  for (int exponent = kMinExponent; exponent <= kMaxExponent; ++exponent) {
    const int shift = 52 - exponent;
    __uint128_t power_of_ten = 1;
    int power = 0;
    for (; power_of_ten >> shift == 0; ++power) power_of_ten *= 10;
    const __uint128_t ulp = shift > kFractionBits ? power_of_ten >> (shift - kFractionBits)
                                                  : power_of_ten << (kFractionBits - shift);
    scales[exponent - kMinExponent] = {static_cast<std::uint64_t>(ulp), power};
  }
  return scales;
}();

/// Returns the integer with the most trailing zeros within half an `ulp` of `significand` × `ulp`, and the
/// nearest of those. The interval contains at most one multiple of ten, and its ends are not integers.
std::uint64_t round_to_shortest(std::uint64_t significand, std::uint64_t ulp) {
  const __uint128_t product = static_cast<__uint128_t>(significand) * ulp;
  const auto integer = static_cast<std::uint64_t>(product >> kFractionBits);
  const std::uint64_t fraction = static_cast<std::uint64_t>(product) % kFixedPointOne;
  const std::uint64_t nearest =
      integer + ((fraction + kFixedPointOne / 2 - 1 + integer % 2) >> kFractionBits);
  const std::uint64_t upper = integer + ((fraction + ulp / 2) >> kFractionBits);
  const std::int64_t lower_offset = static_cast<std::int64_t>(fraction - ulp / 2) >> kFractionBits;
  const std::uint64_t multiple_of_ten = upper / 10 * 10;
  const std::uint64_t is_inside = -static_cast<std::uint64_t>(multiple_of_ten > integer + lower_offset);
  return nearest ^ ((nearest ^ multiple_of_ten) & is_inside);
}

std::uint64_t load_characters(const void* first) {
  std::uint64_t characters = 0;
  std::memcpy(&characters, first, sizeof(characters));
  return characters;
}

/// Returns how many of eight digits remain without the trailing zeros.
int count_significant(std::uint64_t digits) {
  return static_cast<int>(static_cast<unsigned>(std::bit_width(digits ^ kAsciiZeros) + 7) / 8);
}

constexpr std::size_t kBatchSize = 32;

/// The shortest decimals of a batch of numbers. Each step runs over the whole batch, which keeps dependency
/// chains short and lets the compiler vectorize the divisions.
class DecimalBatch {
 public:
  /// `values` has at most `kBatchSize` elements.
  explicit DecimalBatch(std::span<const double> values) : values_(values) {
    for (std::size_t i = 0; i < values.size(); ++i) convert_value(i);
    for (std::size_t i = 0; i < values.size(); ++i) split_decimal(i);
    for (std::size_t i = 0; i < 2 * kBatchSize; ++i) {
      const std::uint32_t high = eights_[i] / 10000;
      fours_[2 * i] = static_cast<std::uint16_t>(high);
      fours_[2 * i + 1] = static_cast<std::uint16_t>(eights_[i] - high * 10000);
    }
    for (std::size_t i = 0; i < 4 * kBatchSize; ++i) {
      const std::uint16_t high = fours_[i] / 100;
      twos_[2 * i] = high;
      twos_[2 * i + 1] = fours_[i] - high * 100;
    }
    for (std::uint16_t& two : twos_) {
      const std::uint16_t high = two / 10;
      two = '0' * 0x101 + high + (two - high * 10) * 0x100;
    }
  }

  char* write_fields(char* out) const {
    for (std::size_t i = 0; i < values_.size(); ++i)
      out = is_fast_[i] ? write_field(out, i) : format_shortest_field(out, values_[i]);
    return out;
  }

 private:
  void convert_value(std::size_t i) {
    const auto bits = std::bit_cast<std::uint64_t>(values_[i]);
    const std::size_t scale_index = (bits >> 52U & 0x7FF) - (1023 + kMinExponent);
    // This excludes the integers, and the powers of two, whose rounding interval is not symmetric.
    is_fast_[i] = scale_index < kDecimalScales.size() && bits << (12 + kMaxExponent) != 0;
    if (!is_fast_[i]) return;
    decimals_[i] = round_to_shortest(kHiddenBit | bits % kHiddenBit, kDecimalScales[scale_index].ulp);
    exponents_[i] = 16 - kDecimalScales[scale_index].power;
  }

  /// Splits a decimal of 16 or 17 digits into its first digit and two groups of eight.
  void split_decimal(std::size_t i) {
    constexpr std::uint64_t kGroup = 100'000'000;
    const int is_short = decimals_[i] < kGroup * kGroup ? 1 : 0;
    const std::uint64_t decimal = decimals_[i] * (1 + 9 * is_short);
    exponents_[i] -= is_short;
    const auto high = static_cast<std::uint32_t>(decimal / kGroup);
    first_digits_[i] = high / std::uint32_t{kGroup};
    eights_[2 * i] = high % std::uint32_t{kGroup};
    eights_[2 * i + 1] = decimal % kGroup;
  }

  char* write_field(char* out, std::size_t i) const {
    *out = '-';
    out += std::signbit(values_[i]) ? 1 : 0;
    const auto middle = load_characters(&twos_[8 * i]);
    const auto last = load_characters(&twos_[8 * i + 4]);
    const int digit_count = last != kAsciiZeros ? 9 + count_significant(last) : 1 + count_significant(middle);
    const bool is_scientific = exponents_[i] < -4;
    const int exponent = is_scientific ? 0 : exponents_[i];
    const int point_index = 1 + std::max(exponent, 0);
    const int zero_count = point_index - 1 - exponent;
    std::memcpy(out + zero_count + 2, &twos_[8 * i], 16);
    // The first eight characters are assembled in a register, where the point is inserted by a shift.
    const std::uint64_t head = (first_digits_[i] | middle << 8U) << 8 * zero_count | kAsciiZeros;
    const std::uint64_t point_unit = std::uint64_t{1} << 8 * point_index;
    const std::uint64_t text = head + (head & -point_unit) * 255 + '.' * point_unit;
    std::memcpy(out, &text, sizeof(text));
    out += zero_count + digit_count + 1;
    if (is_scientific) [[unlikely]] {
      out = fmt::format_to(digit_count == 1 ? out - 1 : out, FMT_COMPILE("e-{}{}"), -exponents_[i] / 10,
                           -exponents_[i] % 10);
    }
    *out = ',';
    return out + 1;
  }

  std::span<const double> values_;
  std::array<bool, kBatchSize> is_fast_;
  std::array<std::uint64_t, kBatchSize> decimals_{};
  std::array<int, kBatchSize> exponents_{};  ///< Of the first digit.
  std::array<std::uint8_t, kBatchSize> first_digits_;
  std::array<std::uint32_t, 2 * kBatchSize> eights_{};  ///< The other 16 digits, in groups of eight.
  std::array<std::uint16_t, 4 * kBatchSize> fours_;
  std::array<std::uint16_t, 8 * kBatchSize> twos_;  ///< After construction, pairs of characters.
};

}  // namespace

[[gnu::noinline]] char* format_shortest_field(char* out, double x) {
  if (!(std::abs(x) < 0x1p31) || static_cast<int>(x) != x)
    return fmt::format_to(out, FMT_COMPILE("{},"), std::isnan(x) ? std::abs(x) : x);
  if (std::signbit(x)) *out++ = '-';
  return fmt::format_to(out, FMT_COMPILE("{},"), static_cast<int>(std::abs(x)));
}

char* format_shortest_fields(char* out, std::span<const double> values) {
  return x86::with_host_lanes([&]<class> {
    for (std::size_t i = 0; i < values.size(); i += kBatchSize)
      out = DecimalBatch(values.subspan(i, std::min(kBatchSize, values.size() - i))).write_fields(out);
    return out;
  });
}

}  // namespace ppc::storage
