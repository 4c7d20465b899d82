#include <doctest/doctest.h>
#include <sys/syscall.h>

#include <algorithm>
#include <functional>

#include "ppc/run.h"
#include "tests/support/models.h"
#include "tests/support/scratch.h"

namespace {

/// If set, receives the path of each descriptor that this thread passes to `fsync`.
thread_local std::function<void(const std::filesystem::path&)> on_fsync;

}  // namespace

/// Interposes the C library's function for this executable.
extern "C" int fsync(int fd) {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  if (on_fsync) on_fsync(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd)));
  return static_cast<int>(syscall(SYS_fsync, fd));
}

namespace ppc::test {
namespace {

TEST_CASE_FIXTURE(Scratch, "a durable write syncs the directory after the rename") {
  std::vector<std::string> contents_at_sync;
  on_fsync = [&](const fs::path& path) {
    if (fs::equivalent(path, scratch_directory)) contents_at_sync.push_back(text("state"));
  };
  write_file(scratch_directory / "state", "old", Durability::PageCache);
  write_file(scratch_directory / "state", "new", Durability::Fsync);
  on_fsync = {};
  CHECK(contents_at_sync == std::vector<std::string>{"new"});
}

TEST_CASE_FIXTURE(Scratch, "a resumed run syncs its directory and the parent that lists it") {
  const Model model = make_model("parameters { real x; } model { x ~ std_normal(); }");
  const fs::path output_directory = scratch_directory / "fit";
  make_directory(output_directory);
  RunOptions options;
  options.chains = options.threads = 1;
  options.draws = 10;
  run(model, options, output_directory);
  std::vector<fs::path> synced;
  on_fsync = [&](const fs::path& path) { synced.push_back(path); };
  options.draws = 20;
  resume(model, options, output_directory);
  on_fsync = {};
  CHECK(std::ranges::contains(synced, fs::canonical(output_directory)));
  CHECK(std::ranges::contains(synced, fs::canonical(scratch_directory)));
}

}  // namespace
}  // namespace ppc::test
