// The x86-64 instruction set levels that ppc distinguishes, and run-time dispatch to the host's highest.
#pragma once
#include "support/lanes.h"

namespace ppc::x86 {

/// Each includes those before it, and has vectors twice as wide.
enum class Level { Baseline, Avx2, Avx512 };

[[nodiscard]] inline Level get_host_level() {
  if (__builtin_cpu_supports("x86-64-v4")) return Level::Avx512;
  return __builtin_cpu_supports("x86-64-v3") ? Level::Avx2 : Level::Baseline;
}

using BaselineLanes = LanesOf<2>;

[[gnu::target("avx512f,fma"), gnu::flatten]] auto with_avx512(const auto& work) {
  return work.template operator()<LanesOf<8>>();
}

[[gnu::target("avx2,fma"), gnu::flatten]] auto with_avx2(const auto& work) {
  return work.template operator()<LanesOf<4>>();
}

[[gnu::flatten, gnu::noinline]] auto with_baseline(const auto& work) {
  return work.template operator()<BaselineLanes>();
}

/// Calls `work<Lanes>()` with the host's widest lanes. Its callees are inlined, and so compiled for the
/// host's level.
auto with_host_lanes(const auto& work) {
  const Level level = get_host_level();
  if (level == Level::Avx512) return with_avx512(work);
  return level == Level::Avx2 ? with_avx2(work) : with_baseline(work);
}

}  // namespace ppc::x86
