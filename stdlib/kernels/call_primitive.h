#pragma once
#include <array>
#include <cstddef>
#include <utility>

namespace ppc::abi {

inline constexpr std::size_t kMaxPrimitiveArity = 12;

/// Calls a primitive on `arguments[0]`, `arguments[stride]` and so on.
inline double call_primitive(void* address, int arity, const double* arguments, std::size_t stride) {
  static constexpr auto kCallers = []<std::size_t... Arity>(std::index_sequence<Arity...>) {
    constexpr auto kCaller = []<std::size_t... K>(std::index_sequence<K...>) {
      return +[](void* function, [[maybe_unused]] const double* x, [[maybe_unused]] std::size_t step) {
        return reinterpret_cast<double (*)(decltype(K * 1.0)...)>(function)(x[K * step]...);
      };
    };
    return std::array{kCaller(std::make_index_sequence<Arity>())...};
  }(std::make_index_sequence<kMaxPrimitiveArity + 1>());
  return kCallers[arity](address, arguments, stride);
}

}  // namespace ppc::abi
