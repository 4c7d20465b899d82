#include "compiler/codegen/vector_math.h"

#include <array>
#include <bit>
#include <numbers>
#include <span>

#include "compiler/codegen/host.h"

namespace ppc::codegen {
namespace {

using Limits = std::numeric_limits<double>;

// Chebyshev fits, highest power first.
/// (exp(r) - 1 - r) / r^2 for |r| <= log(2) / 2.
constexpr std::array kExp{2.510038549551032e-08,  2.7620088445409746e-07, 2.7557268459997064e-06,
                          2.4801521295954376e-05, 0.00019841269863053618, 0.0013888888917213717,
                          0.008333333333330062,   0.04166666666662413,    0.16666666666666669,
                          0.5000000000000001};
/// (2 atanh(s) / s - 2) / z in z = s^2, for |s| <= 3 - 2 sqrt(2), and for |s| <= 1/3.
constexpr std::array kAtanhNarrow{0.14616585424888623, 0.15331710618210773, 0.18182889455674947,
                                  0.22222211130259878, 0.2857142862600327,  0.39999999999899444,
                                  0.666666666666667};
constexpr std::array kAtanhWide{
    0.1616404561194353,  0.08800738486144674, 0.12001072809590713, 0.13314144209654935, 0.15385570064958623,
    0.18181789436132859, 0.22222222717427864, 0.2857142856710876,  0.40000000000014585, 0.6666666666666666};

// Stirling's series in 1 / z^2, from the Bernoulli numbers.
constexpr std::array kLgammaSeries{-3617.0 / 122400, 1.0 / 156,  -691.0 / 360360, 1.0 / 1188,
                                   -1.0 / 1680,      1.0 / 1260, -1.0 / 360,      1.0 / 12};
constexpr std::array kDigammaSeries{-3617.0 / 8160, 1.0 / 12,  -691.0 / 32760, 1.0 / 132,
                                    -1.0 / 240,     1.0 / 252, -1.0 / 120,     1.0 / 12};
constexpr double kHalfLogTwoPi = 0.9189385332046728;
constexpr ir::Range kSafeRange{1e-150, 1e150, false};

constexpr double kLn2Residual = 2.3190468138462996e-17;  ///< log(2) minus the nearest double.
constexpr double kLn2High = 0x1.62e42fee00000p-1;  ///< Its integer multiples are exact even without FMA.
constexpr int kMantissaBits = 52;
constexpr std::int64_t kExponentBias = 1023;
/// Adding this rounds to an integer, which the low mantissa bits then hold.
constexpr double kRoundingConstant = 0x1.8p52;

class Math {
 public:
  Math(llvm::IRBuilder<>& b, llvm::Value* like)
      : b_(b), reals_(like->getType()), integers_(reals_->getWithNewType(b.getInt64Ty())) {}

  llvm::Value* exp(llvm::Value* x, const ir::Range& range) {
    constexpr double kUnderflowThreshold = -746;
    constexpr double kOverflowThreshold = 710;
    if (range.lo < kUnderflowThreshold)
      x = b_.CreateSelect(b_.CreateFCmpOGT(real(kUnderflowThreshold), x), real(kUnderflowThreshold), x);
    if (range.hi > kOverflowThreshold)
      x = b_.CreateSelect(b_.CreateFCmpOLT(real(kOverflowThreshold), x), real(kOverflowThreshold), x);
    llvm::Value* rounded = fma(x, real(std::numbers::log2e), real(kRoundingConstant));
    llvm::Value* n = b_.CreateFSub(rounded, real(kRoundingConstant));
    llvm::Value* r = fma(n, real(kLn2High - std::numbers::ln2 - kLn2Residual), fma(n, real(-kLn2High), x));
    llvm::Value* near_one = fma(fma(polynomial(kExp, r), r, real(1)), r, real(1));
    if (llvm::Value* scaled = host_scale_by_power_of_two(b_, near_one, n)) return scaled;
    // Scales in two steps, since 2^n itself may not be a normal number.
    llvm::Value* biased = b_.CreateSub(
        bits(rounded), integer(std::bit_cast<std::int64_t>(kRoundingConstant) - 2 * kExponentBias));
    llvm::Value* half = b_.CreateLShr(biased, 1);
    const auto power = [&](llvm::Value* exponent) {
      return from_bits(b_.CreateShl(exponent, kMantissaBits));
    };
    return b_.CreateFMul(b_.CreateFMul(near_one, power(half)), power(b_.CreateSub(biased, half)));
  }

  /// `excess`, if not null, is x - 1 without rounding.
  llvm::Value* log(llvm::Value* x, const ir::Range& range, llvm::Value* excess = nullptr) {
    llvm::Value* normal = x;
    llvm::Value* bias = real(kRoundingConstant + kExponentBias);
    if (range.lo < Limits::min() && excess == nullptr) {
      llvm::Value* is_tiny = b_.CreateFCmpOLT(x, real(Limits::min()));
      normal = b_.CreateSelect(is_tiny, b_.CreateFMul(x, real(0x1p54)), x);
      bias = b_.CreateSelect(is_tiny, real(kRoundingConstant + kExponentBias + 54), bias);
    }
    // normal = 2^k m, with m within a factor of sqrt(2) of 1.
    constexpr auto kLowest = std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2);
    llvm::Value* shifted = b_.CreateAdd(bits(normal), integer(std::bit_cast<std::int64_t>(1.0) - kLowest));
    llvm::Value* biased = b_.CreateLShr(shifted, kMantissaBits);
    llvm::Value* k = b_.CreateFSub(from_bits(b_.CreateOr(biased, bits(real(kRoundingConstant)))), bias);
    llvm::Value* m =
        from_bits(b_.CreateAdd(b_.CreateAnd(shifted, (1ULL << kMantissaBits) - 1), integer(kLowest)));
    llvm::Value* f = b_.CreateFSub(m, real(1));
    if (excess != nullptr) {
      llvm::Value* rounding_error = b_.CreateFSub(excess, b_.CreateFSub(x, real(1)));
      llvm::Value* negated_exponent =
          b_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, integer(2 * kExponentBias), biased);
      f = fma(rounding_error, from_bits(b_.CreateShl(negated_exponent, kMantissaBits)), f);
    }

    llvm::Value* result = fma(k, real(std::numbers::ln2), log1p_small(f, kAtanhNarrow));
    if (range.lo <= 0) {
      llvm::Value* special_value =
          b_.CreateSelect(b_.CreateFCmpOEQ(x, real(0)), real(-Limits::infinity()), real(Limits::quiet_NaN()));
      result = b_.CreateSelect(b_.CreateFCmpOGT(x, real(0)), result, special_value);
    }
    return range.finite() ? result
                          : b_.CreateSelect(b_.CreateFCmpOLT(x, real(Limits::infinity())), result, x);
  }

  llvm::Value* log1p(llvm::Value* x, const ir::Range& range) {
    if (range.lo >= -0.5 && range.hi <= 1) return log1p_small(x, kAtanhWide);
    return log(b_.CreateFAdd(x, real(1)), {range.lo + 1, range.hi + 1}, x);
  }

  PartialResult lgamma(llvm::Value* x) {
    const Shifted s = shift(x);
    llvm::Value* series =
        fma(polynomial(kLgammaSeries, b_.CreateFMul(s.inverse, s.inverse)), s.inverse, real(kHalfLogTwoPi));
    llvm::Value* stirling =
        fma(b_.CreateFSub(s.z, real(0.5)), log(s.z, kSafeRange), b_.CreateFSub(series, s.z));
    return mark_valid_away_from_roots(
        x, b_.CreateFSub(stirling, log(b_.CreateSelect(s.is_small, s.product, real(1)), kSafeRange)));
  }

  PartialResult digamma(llvm::Value* x) {
    const Shifted s = shift(x);
    llvm::Value* square = b_.CreateFMul(s.inverse, s.inverse);
    llvm::Value* series =
        fma(polynomial(kDigammaSeries, square), square, b_.CreateFMul(s.inverse, real(0.5)));
    llvm::Value* product_derivative =
        b_.CreateFMul(polynomial(std::array{4.0, 84.0, 504.0, 720.0}, s.u), fma(x, real(2), real(7)));
    llvm::Value* skipped = b_.CreateSelect(s.is_small, b_.CreateFDiv(product_derivative, s.product), real(0));
    return mark_valid_away_from_roots(x, b_.CreateFSub(b_.CreateFSub(log(s.z, kSafeRange), series), skipped));
  }

 private:
  /// Stirling's series needs z >= 8. Below that, Gamma(x) = Gamma(x + 8) / (x (x + 1) ... (x + 7)), and the
  /// product is a quartic in u = x (x + 7).
  struct Shifted {
    llvm::Value *is_small, *z, *inverse, *u, *product;
  };

  Shifted shift(llvm::Value* x) {
    llvm::Value* is_small = b_.CreateFCmpOLT(x, real(8));
    llvm::Value* z = b_.CreateSelect(is_small, b_.CreateFAdd(x, real(8)), x);
    llvm::Value* u = b_.CreateFMul(x, b_.CreateFAdd(x, real(7)));
    return {is_small, z, b_.CreateFDiv(real(1), z), u,
            b_.CreateFMul(u, polynomial(std::array{1.0, 28.0, 252.0, 720.0}, u))};
  }

  PartialResult mark_valid_away_from_roots(llvm::Value* x, llvm::Value* result) {
    llvm::Value* is_in_safe_range =
        b_.CreateAnd(b_.CreateFCmpOGT(x, real(kSafeRange.lo)), b_.CreateFCmpOLT(x, real(kSafeRange.hi)));
    llvm::Value* magnitude = b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, result);
    return {result, b_.CreateAnd(is_in_safe_range, b_.CreateFCmpOGT(magnitude, real(0.01)))};
  }

  /// log(1 + f) = 2 atanh(s) with s = f / (2 + f), arranged so that the rounding of s hardly matters.
  llvm::Value* log1p_small(llvm::Value* f, std::span<const double> series) {
    llvm::Value* s = b_.CreateFDiv(f, b_.CreateFAdd(f, real(2)));
    llvm::Value* z = b_.CreateFMul(s, s);
    return fma(s, fma(z, polynomial(series, z), b_.CreateFNeg(f)), f);
  }

  /// Evaluates the even and odd powers independently, which halves the latency.
  llvm::Value* polynomial(std::span<const double> coefficients, llvm::Value* x) {
    llvm::Value* square = b_.CreateFMul(x, x);
    std::array<llvm::Value*, 2> sums{};
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
      llvm::Value*& sum = sums[(coefficients.size() - 1 - k) % 2];
      sum = sum == nullptr ? real(coefficients[k]) : fma(sum, square, real(coefficients[k]));
    }
    return fma(sums[1], x, sums[0]);
  }

  llvm::Value* fma(llvm::Value* x, llvm::Value* y, llvm::Value* z) {
    return b_.CreateIntrinsic(llvm::Intrinsic::fmuladd, {reals_}, {x, y, z});
  }
  llvm::Value* real(double x) { return llvm::ConstantFP::get(reals_, x); }
  llvm::Value* integer(std::int64_t x) { return llvm::ConstantInt::getSigned(integers_, x); }
  llvm::Value* bits(llvm::Value* x) { return b_.CreateBitCast(x, integers_); }
  llvm::Value* from_bits(llvm::Value* x) { return b_.CreateBitCast(x, reals_); }

  llvm::IRBuilder<>& b_;
  llvm::Type* reals_;
  llvm::Type* integers_;
};

}  // namespace

llvm::Value* vector_exp(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range) {
  return Math(b, x).exp(x, range);
}

llvm::Value* vector_log(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range) {
  return Math(b, x).log(x, range);
}

llvm::Value* vector_log1p(llvm::IRBuilder<>& b, llvm::Value* x, const ir::Range& range) {
  return Math(b, x).log1p(x, range);
}

PartialResult vector_lgamma(llvm::IRBuilder<>& b, llvm::Value* x) { return Math(b, x).lgamma(x); }

PartialResult vector_digamma(llvm::IRBuilder<>& b, llvm::Value* x) { return Math(b, x).digamma(x); }

}  // namespace ppc::codegen
