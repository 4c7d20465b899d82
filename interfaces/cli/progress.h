#pragma once
#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "ppc/sample.h"

namespace ppc::cli {

/// Shows the chains' progress on standard error during its lifetime: a bar for each on a terminal, and a
/// periodic line otherwise. A short run shows nothing.
class Progress {
 public:
  Progress(int chains, int first_id);

  /// Lock-free, and safe from any chain's thread.
  void update(const Draw& draw);

  /// Writes `line` to standard output without corrupting the bars. Thread-safe.
  static void print(std::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  struct alignas(64) ChainState {  // Aligned to a cache line, to avoid false sharing.
    std::atomic<bool> warmup = true;
    std::atomic<int> done = 0;
    std::atomic<int> planned = 0;
    std::atomic<int> divergences = 0;
    // The first observed iteration of this phase and its time, from which the rate is measured, also after
    // resuming.
    std::atomic<int> first_iteration = 0;
    std::atomic<Clock::time_point> start_time;
  };

  /// A snapshot of a chain's progress in its phase.
  struct Snapshot {
    bool warmup;
    int done;
    int planned;
    int divergences;
    double seconds_left;  ///< Infinite until the rate is known.

    [[nodiscard]] std::string format(std::string_view bar) const;
  };

  [[nodiscard]] std::vector<Snapshot> take_snapshots() const;
  void draw_bars() const;
  void show_slowest() const;
  void run_display(const std::stop_token& stop) const;

  int first_id_;
  std::vector<ChainState> chains_;
  std::jthread thread_;
};

}  // namespace ppc::cli
