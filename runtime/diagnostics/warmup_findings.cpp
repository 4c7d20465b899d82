#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ppc/diagnostics.h"
#include "ppc/stan_csv.h"
#include "runtime/mcmc/history.h"

namespace ppc {
namespace {

/// Formats exp(`log_ratio`), which may be outside the range of a double.
std::string format_ratio(double log_ratio) {
  if (std::abs(log_ratio) < 100 || std::isinf(log_ratio)) return fmt::format("{:.2g}", std::exp(log_ratio));
  return fmt::format("1e{:+.0f}", log_ratio / std::numbers::ln10);
}

void check_modes(const SampleReport& report, Verdict& verdict) {
  std::vector<std::string> descriptions;
  std::vector<std::string> variables;
  for (const ChainReport& chain : report.chains) {
    for (const SecondaryMode& mode : chain.secondary_modes) {
      const std::string name = element_name(mode.variable);
      descriptions.push_back(fmt::format(
          "{} mode near {} = {:.3g} has from {} to {} times the mass of the sampled mode near {} = {:.3g}.",
          mode.contains_chain ? "A sampled" : "An unsampled", name, mode.value,
          format_ratio(mode.min_log_mass_ratio), format_ratio(mode.max_log_mass_ratio), name,
          mode.reference_value));
      if (!std::ranges::contains(variables, name)) variables.push_back(name);
    }
  }
  if (descriptions.empty()) return;
  verdict.findings.push_back(
      {"multimodal",
       fmt::format(
           "warm-up found more than one mode. The chains do not move between them, so the draws do not "
           "weight them by their mass. {}",
           fmt::join(descriptions, " ")),
       {"if the modes are equivalent, as with swapped labels or signs, add a constraint that selects one; "
        "otherwise use priors that exclude the implausible modes, or fit each mode separately with ",
        OptionReference{Option::Init}},
       variables});
}

/// The range of log densities that a stationary chain produces, estimated from the second half of its draws.
struct StationaryRange {
  explicit StationaryRange(std::span<const double> log_densities) {
    const auto [mean, sd] = mcmc::compute_moments(log_densities.subspan(log_densities.size() / 2));
    center = mean;
    // The constant covers the exponential tail that the log density has in low dimensions. Few autocorrelated
    // draws underestimate the standard deviation.
    radius = 10 + (4.5 + 200 / static_cast<double>(log_densities.size())) * sd;
  }

  double center;
  double radius;
};

void check_transients(const SampleReport& report, const DrawTable& log_densities, int first_chain_id,
                      Verdict& verdict) {
  constexpr std::size_t kMinDrawCount = 20;
  const std::size_t length = log_densities.length();
  if (length < kMinDrawCount) return;
  const std::vector<double> column = log_densities.column(0);
  std::vector<StationaryRange> ranges;
  ranges.reserve(log_densities.chains());
  for (std::size_t i = 0; i < log_densities.chains(); ++i)
    ranges.emplace_back(std::span(column).subspan(i * length, length));
  const StationaryRange highest = std::ranges::max(ranges, {}, &StationaryRange::center);
  const bool is_multimodal = std::ranges::any_of(
      report.chains, [](const ChainReport& chain) { return !chain.secondary_modes.empty(); });

  std::vector<std::string> descriptions;
  int warmup_length = 0;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double first = column[i * length];
    // A transient that outlasts the draws shows only in comparison with another chain.
    const bool is_far_below = !is_multimodal && highest.center - first > 3 * highest.radius;
    if (!is_far_below && !(std::abs(first - ranges[i].center) > ranges[i].radius)) continue;
    descriptions.push_back(fmt::format("chain {} ({:+.3g})", first_chain_id + i,
                                       first - (is_far_below ? highest : ranges[i]).center));
    warmup_length = report.chains[i].warmup;
  }
  if (descriptions.empty()) return;
  verdict.findings.push_back(
      {"short_warmup",
       fmt::format(
           "warm-up ended after {} transitions, before every chain was stationary, so the early draws "
           "bias the results. The log density of the first draw is far from that of later draws "
           "in {}.",
           warmup_length, fmt::join(descriptions, ", ")),
       {"raise ", OptionReference{Option::Warmup}, ", or start closer to the posterior with ",
        OptionReference{Option::Init}, "; if a chain stays far below the others, look for a second mode"}});
}

void check_restarts(const SampleReport& report, int first_chain_id, Verdict& verdict) {
  std::vector<std::string> descriptions;
  for (std::size_t i = 0; i < report.chains.size(); ++i) {
    const ChainReport& chain = report.chains[i];
    if (chain.restart_log.empty() && chain.restarts > 0)
      descriptions.push_back(fmt::format("chain {} (restart count {})", first_chain_id + i, chain.restarts));
    for (const Restart& restart : chain.restart_log) {
      descriptions.push_back(
          fmt::format("chain {} at iteration {} (log density {:.6g} to {:.6g}, mass ratio under {})",
                      first_chain_id + i, restart.iteration, restart.old_log_density, restart.new_log_density,
                      format_ratio(restart.max_log_mass_ratio)));
    }
  }
  if (descriptions.empty()) return;
  verdict.findings.push_back(
      {.kind = "restart",
       .problem = fmt::format("warm-up restarted chains that were in a region with negligible mass: {}.",
                              fmt::join(descriptions, "; ")),
       .help = {"the draws are valid; starting closer to the posterior with ", OptionReference{Option::Init},
                " shortens warm-up"},
       .serious = false});
}

}  // namespace

void check_warmup(const SampleReport& report, const DrawTable& log_densities, int first_chain_id,
                  Verdict& verdict) {
  check_modes(report, verdict);
  check_transients(report, log_densities, first_chain_id, verdict);
  check_restarts(report, first_chain_id, verdict);
}

}  // namespace ppc
