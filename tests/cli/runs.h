#pragma once
#include "tests/support/workspace.h"

namespace ppc::test {

/// A workspace in which to compare runs.
class Runs : public Workspace {
 protected:
  /// Returns whether two finished runs have the same rows and the same counts in their headers.
  bool have_same_draws(const std::string& a, const std::string& b) {
    return shell(fmt::format(
               "for run in {0} {1}; do grep -hE '^[^#]|num_samples|num_warmup|Total|Stopped' "
               "$run/chain_?.csv | "
               "sed 's/.*Total.*/end/' > $run.rows; done; [ -s {0}.rows ] && cmp {0}.rows {1}.rows",
               a, b)) == 0;
  }

  /// Starts `ppc` with `arguments`, and sends it each of `signals` once the shell's `condition` holds.
  int signal_when(const std::string& arguments, const std::string& condition, const std::string& signals) {
    // A shell makes its background jobs ignore SIGINT, and `env` undoes that.
    return shell(fmt::format(R"(env --default-signal=INT ppc {} 2> log &
      until {} || ! kill -0 $!; do sleep 0.01; done
      for signal in {}; do kill -$signal $!; done
      timeout 20 tail -s 0.01 -f --pid $! /dev/null || kill -KILL $!; wait $!)",
                             arguments, condition, signals));
  }
};

}  // namespace ppc::test
