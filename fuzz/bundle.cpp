// Fuzzes program bundles, which also covers `#include` without reading any file.
#include <fmt/core.h>

#include "fuzz/support.h"
#include "ppc/program.h"

namespace ppc::fuzzing {
namespace {

void check_round_trip(std::string_view bundle) {
  const std::string rebundled = Program::from_bundle(bundle).bundle();
  require(
      succeeds([&] { require(Program::from_bundle(rebundled).bundle() == rebundled, "bundling is stable"); }),
      "a program's own bundle opens");
}

}  // namespace

/// Tries `input` as it is, and then as `@`-separated items with correct length prefixes.
void fuzz(std::string_view input) {
  succeeds([&] { check_round_trip(input); });
  std::string bundle;
  for (const std::string_view item : split(input, '@')) bundle += fmt::format("{}:{}", item.size(), item);
  check_round_trip(bundle);
}

}  // namespace ppc::fuzzing
