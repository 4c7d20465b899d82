#include "runtime/storage/checkpoint.h"

#include <doctest/doctest.h>

#include "tests/support/models.h"
#include "tests/support/workspace.h"

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(Workspace, "a checkpoint with inconsistent fields is rejected despite a valid checksum") {
  const Model model = make_model("parameters { vector[2] x; } model { x ~ std_normal(); }");
  RunOptions options;
  options.chains = 2;
  options.draws = 10;
  ppc::run(model, options, scratch_directory);
  const fs::path file = scratch_directory / "checkpoint.bin";
  const Checkpoint valid = read_checkpoint(file);
  options.draws = 20;

  const std::vector<void (*)(Checkpoint&)> corruptions{
      [](Checkpoint& c) { c.chains[1].point.resize(100); },
      [](Checkpoint& c) { c.chains[0].gradient.resize(100); },
      [](Checkpoint& c) { c.chains[0].scale.clear(); },
      [](Checkpoint& c) { c.chains[0].directions.emplace_back(); },
      [](Checkpoint& c) { c.chains[0].groups.push_back({.members = {2}}); },
      [](Checkpoint& c) { c.chains[0].refinement.max_halvings = 64; },
      [](Checkpoint& c) { c.chains[1].report.draws = -1; },
      [](Checkpoint& c) { c.records[0].statistics.divergences = {10}; },
      [](Checkpoint& c) {
        for (ChainSnapshot& chain : c.chains) chain = {.report = chain.report};
      }};
  for (const auto& corrupt : corruptions) {
    Checkpoint corrupted = valid;
    corrupt(corrupted);
    write_checkpoint(file, corrupted, Durability::PageCache);
    CHECK_THROWS_WITH_AS(resume(model, options, scratch_directory), doctest::Contains("is corrupt"), Error);
  }
  write_checkpoint(file, valid, Durability::PageCache);
  CHECK(resume(model, options, scratch_directory).draws == 20);
}

}  // namespace
}  // namespace ppc::test
