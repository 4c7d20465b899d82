#include "interfaces/cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "interfaces/console/console.h"

namespace ppc::cli {
namespace {

/// The cursor stays at the start of the first bar, so erasing to the end of the screen removes all bars.
constexpr std::string_view kEraseDown = "\r\x1b[J";
std::mutex screen_mutex;
bool bars_shown = false;

void erase_bars() {
  if (std::exchange(bars_shown, false)) show_text(kEraseDown);
}

std::string format_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(int chains, int first_id)
    : first_id_(first_id),
      chains_(chains),
      thread_([this](const std::stop_token& stop) { run_display(stop); }) {}

void Progress::update(const Draw& draw) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  ChainState& chain = chains_[draw.chain];
  if (chain.planned.load(kRelaxed) == 0 || chain.warmup.load(kRelaxed) != draw.warmup) {
    chain.first_iteration = draw.iteration + 1;
    chain.start_time = Clock::now();
    chain.warmup = draw.warmup;
  }
  chain.done.store(draw.iteration + 1, kRelaxed);
  chain.planned.store(draw.planned, kRelaxed);
  if (!draw.warmup && draw.transition.divergent) ++chain.divergences;
}

void Progress::print(std::string_view line) {
  static const bool shares_screen = isatty(STDOUT_FILENO) != 0;
  const std::scoped_lock lock(screen_mutex);
  if (shares_screen) erase_bars();
  print_line(line);
}

std::vector<Progress::Snapshot> Progress::take_snapshots() const {
  std::vector<Snapshot> snapshots;
  for (const ChainState& chain : chains_) {
    const int done = chain.done;
    const int planned = chain.planned;
    const int seen = done - chain.first_iteration;
    const std::chrono::duration<double> elapsed = Clock::now() - chain.start_time.load();
    snapshots.push_back({chain.warmup, done, planned, chain.divergences,
                         seen > 0 ? elapsed.count() / seen * (planned - done) : INFINITY});
  }
  return snapshots;
}

std::string Progress::Snapshot::format(std::string_view bar) const {
  if (planned == 0) return "starting";
  std::string text = fmt::format("{:8} {}{:{}}/{}", warmup ? "warm-up" : "sampling", bar, done,
                                 fmt::formatted_size("{}", planned), planned);
  if (!warmup) text += fmt::format(", {} divergent", divergences);
  if (done < planned && std::isfinite(seconds_left))
    text += fmt::format(", {} left", format_duration(seconds_left));
  return text;
}

/// Clips to the terminal size, since a line that wraps or scrolls out of view could not be erased.
void Progress::draw_bars() const {
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const int columns = window.ws_col > 0 ? window.ws_col : 80;
  const int rows = window.ws_row > 1 ? window.ws_row : 24;
  const std::vector<Snapshot> chains = take_snapshots();
  constexpr int kLabelWidth = 54;
  const auto digits = static_cast<int>(fmt::formatted_size("{}", chains.front().planned));
  const int width = std::clamp(columns - kLabelWidth - 2 * std::max(digits, 5), 5, 40);
  const int shown = std::min(static_cast<int>(chains.size()), rows - 1);
  std::string text(kEraseDown);
  for (int i = 0; i < shown; ++i) {
    const Snapshot& chain = chains[i];
    const double fraction = std::min(1.0, chain.done / std::max(1.0, 1.0 * chain.planned));
    const std::string bar =
        fmt::format("[{:.<{}}] ", std::string(static_cast<std::size_t>(fraction * width), '#'), width);
    const std::string line =
        fmt::format("chain {:{}} {}", first_id_ + i, fmt::formatted_size("{}", first_id_ + (shown - 1)),
                    chain.format(bar));
    text += line.substr(0, columns - 1) + '\n';
  }
  const std::scoped_lock lock(screen_mutex);
  show_text(fmt::format("{}\x1b[{}A", text, shown));
  bars_shown = true;
}

/// The divergence count is the total of all chains.
void Progress::show_slowest() const {
  const std::vector<Snapshot> chains = take_snapshots();
  Snapshot last =
      std::ranges::min(chains, {}, [](const Snapshot& p) { return std::pair(!p.warmup, p.done); });
  last.divergences = 0;
  for (const Snapshot& chain : chains) last.divergences += chain.divergences;
  show(last.format(""));
}

void Progress::run_display(const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  std::chrono::milliseconds interval = terminal ? 200ms : 10s;
  while (!timer.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    if (terminal) {
      draw_bars();
    } else {
      show_slowest();
      interval = std::min<std::chrono::milliseconds>(2 * interval, 5min);
    }
  }
  const std::scoped_lock screen(screen_mutex);
  erase_bars();
}

}  // namespace ppc::cli
