#pragma once
#include <cstddef>
#include <cstring>
#include <utility>

namespace ppc {

inline constexpr std::size_t kLaneCount = 8;

/// `Count` doubles, by default a cache line, as registers that hold `Width` each. GCC would keep one vector
/// that is wider than a register in memory. Sums keep their order at any width.
template <std::size_t Width, std::size_t Count = kLaneCount>
struct [[gnu::may_alias]] alignas(Count * sizeof(double)) LanesOf {
  using Register [[gnu::vector_size(Width * sizeof(double))]] = double;
  static constexpr std::size_t kParts = Count / Width;

  Register parts[kParts];

  /// Calls `f` with the index of each part.
  [[gnu::always_inline]] static void each_part(const auto& f) {
    [&]<std::size_t... K>(std::index_sequence<K...>) { (f(K), ...); }(std::make_index_sequence<kParts>());
  }

  /// `first` need not be aligned.
  [[gnu::always_inline]] static LanesOf load(const double* first) {
    LanesOf lanes;
    each_part([&](std::size_t k) { std::memcpy(&lanes.parts[k], first + k * Width, sizeof(Register)); });
    return lanes;
  }

  [[gnu::always_inline]] void store(double* first) const {
    each_part([&](std::size_t k) { std::memcpy(first + k * Width, &parts[k], sizeof(Register)); });
  }

  [[gnu::always_inline]] double operator[](std::size_t lane) const {
    return parts[lane / Width][lane % Width];
  }

  [[gnu::always_inline]] void operator+=(const LanesOf& other) {
    each_part([&](std::size_t k) { parts[k] += other.parts[k]; });
  }

  [[gnu::always_inline]] friend LanesOf operator+(const LanesOf& a, const LanesOf& b) {
    LanesOf sum;
    each_part([&](std::size_t k) { sum.parts[k] = a.parts[k] + b.parts[k]; });
    return sum;
  }

  [[gnu::always_inline]] friend LanesOf operator-(const LanesOf& a, const LanesOf& b) {
    LanesOf difference;
    each_part([&](std::size_t k) { difference.parts[k] = a.parts[k] - b.parts[k]; });
    return difference;
  }

  [[gnu::always_inline]] friend LanesOf operator-(const LanesOf& a, double b) {
    LanesOf difference;
    each_part([&](std::size_t k) { difference.parts[k] = a.parts[k] - b; });
    return difference;
  }

  [[gnu::always_inline]] friend LanesOf operator*(const LanesOf& a, const LanesOf& b) {
    LanesOf product;
    each_part([&](std::size_t k) { product.parts[k] = a.parts[k] * b.parts[k]; });
    return product;
  }

  [[gnu::always_inline]] friend LanesOf operator*(double a, const LanesOf& b) {
    LanesOf product;
    each_part([&](std::size_t k) { product.parts[k] = a * b.parts[k]; });
    return product;
  }

  [[gnu::always_inline]] friend double sum_lanes(const LanesOf& v) {
    static_assert(Count == 8);
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
  }
};

}  // namespace ppc
