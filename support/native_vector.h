// The widest vector register of the instruction set that the including file is compiled for. The unnamed
// namespace keeps the definitions for different instruction sets apart.
#pragma once
#include <immintrin.h>

#include "support/lanes.h"

namespace ppc::x86 {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kNativeWidth = 8;
#elif defined(__AVX2__)
constexpr std::size_t kNativeWidth = 4;
#else
constexpr std::size_t kNativeWidth = 2;
#endif

using NativeVector = LanesOf<kNativeWidth>::Register;

/// Loads and stores the first lanes of a vector, and touches no memory beyond them. The other lanes load as
/// 0.
class PartialAccess {
 public:
  // `count` must be at least 1 and less than `kNativeWidth`.
#if defined(__AVX512F__)
  explicit PartialAccess(std::ptrdiff_t count) : mask_((1U << count) - 1) {}
  NativeVector load(const double* first) const { return _mm512_maskz_loadu_pd(mask_, first); }
  void store(double* first, NativeVector values) const { _mm512_mask_storeu_pd(first, mask_, values); }

 private:
  __mmask8 mask_;
#elif defined(__AVX2__)
  explicit PartialAccess(std::ptrdiff_t count)
      : mask_(_mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3))) {}
  NativeVector load(const double* first) const { return _mm256_maskload_pd(first, mask_); }
  void store(double* first, NativeVector values) const { _mm256_maskstore_pd(first, mask_, values); }

 private:
  __m256i mask_;
#else
  explicit PartialAccess(std::ptrdiff_t /*count*/) {}
  static NativeVector load(const double* first) { return _mm_load_sd(first); }
  static void store(double* first, NativeVector values) { _mm_store_sd(first, values); }
#endif
};

}  // namespace
}  // namespace ppc::x86
