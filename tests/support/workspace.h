#pragma once
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "tests/support/messages.h"
#include "tests/support/scratch.h"

namespace ppc::test {

/// A temporary directory with a small model, in which to run the `ppc` executable.
class Workspace : public Scratch {
 public:
  Workspace() {
    write("model.stan", R"(
      data { int N; vector[N] y; }
      parameters { real mu; real<lower=0> sigma; }
      model { y ~ normal(mu, sigma); sigma ~ exponential(1); }
      generated quantities { vector[2] pair = [mu / 3, normal_rng(mu, sigma)]'; })");
    write("data.json", R"({"N": 6, "y": [1, 2, 4, 3, 2, 0]})");
  }

  /// Runs a shell command with this executable's directory on PATH, and returns its exit status.
  int shell(const std::string& command) {
    const std::string line =
        fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >out 2>err", scratch_directory.string(),
                    fs::canonical("/proc/self/exe").parent_path().string(), command);
    const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor)
    out = text("out");
    err = text("err");
    return WEXITSTATUS(status);
  }
  int run(const std::string& options) { return shell("ppc run model.stan data.json " + options); }

  std::string out;
  std::string err;
};

}  // namespace ppc::test
