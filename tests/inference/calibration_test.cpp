// Simulation-based calibration. If the truth is drawn from the prior and the data from the model, the truth's
// rank among independent posterior draws is uniform. The simulations and log likelihoods here are independent
// of the compiler, so this tests everything from the example's source to the warm-up.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <boost/math/special_functions/gamma.hpp>
#include <numbers>
#include <random>

#include "ppc/random.h"
#include "ppc/sample.h"
#include "runtime/mcmc/streams.h"
#include "support/read_text.h"
#include "tests/support/models.h"

namespace ppc::test {
namespace {

using Values = std::span<const double>;

struct Simulation {
  std::vector<double> truth;  ///< The model's first columns.
  std::string json;
  std::function<double(Values columns)> log_likelihood;
  std::size_t max_ranked_count = 3;  ///< Later true values enter only through the log likelihood.
};

double uniform(Rng& rng, double low, double high) { return std::uniform_real_distribution(low, high)(rng); }

Simulation simulate_heart_rate(Rng& rng) {
  const std::vector truth{uniform(rng, -20, 20), uniform(rng, -20, 20),
                          std::abs(std::cauchy_distribution(0.0, 5.0)(rng))};
  const auto expected_change = [](Values p, double stimulus) { return p[1] + p[0] * stimulus; };
  std::vector<double> stimulus{0};
  std::vector<double> rate{0};
  for (int t = 1; t < 26; ++t) {
    stimulus.push_back(t % 5 == 0 ? 1 : 0);
    rate.push_back(rate.back() +
                   std::normal_distribution(expected_change(truth, stimulus[t]), truth[2])(rng));
  }
  const double lowest = std::ranges::min(rate);
  for (double& r : rate) r -= lowest;  // Rates may not be negative, and only their changes count.
  return {truth,
          fmt::format(R"({{"T": 26, "stimulus": [{}], "rate": [{}]}})", fmt::join(stimulus, ","),
                      fmt::join(rate, ",")),
          [=](Values p) {
            double sum = 0;
            for (std::size_t t = 1; t < rate.size(); ++t) {
              const double z = (rate[t] - rate[t - 1] - expected_change(p, stimulus[t])) / p[2];
              sum -= 0.5 * z * z + std::log(p[2]);
            }
            return sum;
          }};
}

Simulation simulate_distance_sampling(Rng& rng) {
  constexpr int kPool = 60;
  constexpr double kHalfWidth = 100;
  const std::vector truth{uniform(rng, 0, 1000), uniform(rng, 0, 1)};
  const auto detection_probability = [](Values p, double distance) {
    return p[1] * std::exp(-0.5 * std::pow(distance / p[0], 2));
  };
  std::vector<double> distances;
  for (int animal = 0; animal < kPool; ++animal) {
    const double distance = uniform(rng, 0, kHalfWidth);
    if (uniform(rng, 0, 1) < detection_probability(truth, distance)) distances.push_back(distance);
  }
  const int unseen = kPool - static_cast<int>(distances.size());
  return {truth,
          fmt::format(R"({{"seen": {}, "candidates": {}, "half_width": {}, "distance": [{}]}})",
                      distances.size(), unseen, kHalfWidth, fmt::join(distances, ",")),
          [=](Values p) {
            const double reach = kHalfWidth / p[0] / std::numbers::sqrt2;
            double sum =
                unseen * std::log1p(-p[1] * std::erf(reach) / (2 * reach * std::numbers::inv_sqrtpi));
            for (const double distance : distances) sum += std::log(detection_probability(p, distance));
            return sum;
          }};
}

double draw_normal(Rng& rng, double sd) { return std::normal_distribution(0.0, sd)(rng); }

/// Draws `count` Poisson counts `y`, whose log rates are `get_log_rate(truth, n)`.
Simulation simulate_counts(Rng& rng, const std::vector<double>& truth, int count,
                           double (*get_log_rate)(Values, int)) {
  std::vector<int> counts(count);
  for (int n = 0; n < count; ++n)
    counts[n] = std::poisson_distribution(std::exp(get_log_rate(truth, n)))(rng);
  return {truth, fmt::format(R"({{"y": [{}]}})", fmt::join(counts, ",")), [=](Values p) {
            double sum = 0;
            for (int n = 0; n < count; ++n)
              sum += counts[n] * get_log_rate(p, n) - std::exp(get_log_rate(p, n));
            return sum;
          }};
}

constexpr const char* kRandomWalk = R"(data { array[80] int y; }
  parameters { real<lower=0> tau; vector[80] level; }
  model { tau ~ normal(0, 0.1); level[1] ~ normal(2, 0.5); level[2:80] ~ normal(level[1:79], tau); y ~ poisson_log(level); })";

Simulation simulate_random_walk(Rng& rng) {
  std::vector truth{std::abs(draw_normal(rng, 0.1)), 2 + draw_normal(rng, 0.5)};
  while (truth.size() < 81) truth.push_back(truth.back() + draw_normal(rng, truth[0]));
  return simulate_counts(rng, truth, 80, [](Values p, int n) { return p[1 + n]; });
}

constexpr const char* kCrossedEffects = R"(data { array[183] int y; }
  parameters { real<lower=0> tau_a, tau_b; vector[61] a; vector[6] z; }
  model {
    tau_a ~ normal(0, 0.3); tau_b ~ normal(0, 0.5); a ~ normal(0, tau_a); z ~ std_normal();
    for (n in 0:182) y[n + 1] ~ poisson_log(a[1 + n % 61] + tau_b * z[1 + n % 6]);
  })";

Simulation simulate_crossed_effects(Rng& rng) {
  std::vector truth{std::abs(draw_normal(rng, 0.3)), std::abs(draw_normal(rng, 0.5))};
  for (int k = 0; k < 67; ++k) truth.push_back(draw_normal(rng, k < 61 ? truth[0] : 1));
  return simulate_counts(rng, truth, 183,
                         [](Values p, int n) { return p[2 + n % 61] + p[1] * p[63 + n % 6]; });
}

constexpr const char* kHorseshoe = R"(data { vector[12] y; }
  parameters { real<lower=0> tau; vector<lower=0>[12] lambda; vector[12] beta; }
  model { tau ~ normal(0, 1); lambda ~ cauchy(0, 1); beta ~ normal(0, tau * lambda); y ~ normal(beta, 1); })";

Simulation simulate_horseshoe(Rng& rng) {
  std::vector truth{std::abs(draw_normal(rng, 1))};
  for (int k = 0; k < 12; ++k) truth.push_back(std::abs(std::cauchy_distribution(0.0, 1.0)(rng)));
  std::vector<double> y;
  for (int k = 0; k < 12; ++k) {
    truth.push_back(draw_normal(rng, truth[0] * truth[1 + k]));
    y.push_back(truth.back() + draw_normal(rng, 1));
  }
  return {truth, fmt::format(R"({{"y": [{}]}})", fmt::join(y, ",")), [=](Values p) {
            double sum = 0;
            for (int k = 0; k < 12; ++k) sum -= 0.5 * std::pow(y[k] - p[13 + k], 2);
            return sum;
          }};
}

/// Returns, for each true value and then the log likelihood, the p-value of a chi-squared test of uniform
/// ranks.
std::vector<double> calibrate(const std::string& source, Simulation (*simulate)(Rng&), int replicates,
                              int* reparameterized_count = nullptr) {
  constexpr int kBins = 5;
  constexpr int kThinning = 25;
  constexpr int kRankedDraws = 39;  // 40 possible ranks, which fill the bins evenly.
  std::vector<std::array<double, kBins>> counts;
  Rng rng(1, 0);
  for (int replicate = 0; replicate < replicates; ++replicate) {
    const Simulation simulation = simulate(rng);
    const std::size_t last = std::min(simulation.truth.size(), simulation.max_ranked_count);
    std::vector<int> ranks(last + 1);
    int seen = 0;
    const auto on_draw = [&](const Draw& draw) {
      if (draw.warmup || draw.iteration % kThinning != kThinning - 1 || seen++ >= kRankedDraws) return;
      for (std::size_t i = 0; i < last; ++i) ranks[i] += draw.values[i] < simulation.truth[i] ? 1 : 0;
      ranks[last] +=
          simulation.log_likelihood(draw.values) < simulation.log_likelihood(simulation.truth) ? 1 : 0;
    };
    const SampleReport report =
        sample(make_model(source, simulation.json), {{.threads = 1, .seed = rng(), .draws = 10 * kThinning}},
               {.on_draw = on_draw});
    if (reparameterized_count != nullptr && !report.chains.front().reparameterization.empty())
      ++*reparameterized_count;
    counts.resize(ranks.size());
    for (std::size_t i = 0; i < ranks.size(); ++i) ++counts[i][ranks[i] * kBins / (kRankedDraws + 1)];
  }
  const double expected = static_cast<double>(replicates) / kBins;
  std::vector<double> p_values;
  for (const auto& histogram : counts) {
    double chi_squared = 0;
    for (const double count : histogram) chi_squared += std::pow(count - expected, 2) / expected;
    p_values.push_back(boost::math::gamma_q(0.5 * (kBins - 1), 0.5 * chi_squared));
  }
  return p_values;
}

std::string read_example(const std::string& name) {
  return read_text(PPC_SOURCE_DIR "/examples/" + name + "/model.stan");
}

constexpr double kCalibrationLimit = 0.001;

void check_examples(int replicates) {
  for (const auto& [name, simulate] : {std::pair{"heart_rate", &simulate_heart_rate},
                                       std::pair{"distance_sampling", &simulate_distance_sampling}}) {
    const std::vector<double> p_values = calibrate(read_example(name), simulate, replicates);
    INFO(fmt::format("{}: p-values {:.3f}", name, fmt::join(p_values, ", ")));
    CHECK(std::ranges::min(p_values) > kCalibrationLimit);
  }
}

TEST_CASE("the examples are calibrated") { check_examples(40); }

TEST_CASE("the examples are calibrated, at length" * doctest::skip()) { check_examples(1000); }

void check_latent_models(int replicates) {
  for (const auto& [source, simulate] :
       {std::pair{kRandomWalk, &simulate_random_walk}, std::pair{kCrossedEffects, &simulate_crossed_effects},
        std::pair{kHorseshoe, &simulate_horseshoe}}) {
    int reparameterized_count = 0;
    const std::vector<double> p_values = calibrate(source, simulate, replicates, &reparameterized_count);
    INFO(fmt::format("{}\np-values {:.3f}", source, fmt::join(p_values, ", ")));
    CHECK(std::ranges::min(p_values) > kCalibrationLimit);
    CHECK(reparameterized_count > replicates / 4);
  }
}

TEST_CASE("reparameterized models are calibrated") { check_latent_models(20); }

TEST_CASE("reparameterized models are calibrated, at length" * doctest::skip()) { check_latent_models(200); }

TEST_CASE("calibration catches a likelihood that is counted four times") {
  std::string source = read_example("heart_rate");
  source.insert(source.find("rate[2:T] ~"), "for (copy in 1:4) ");
  CHECK(std::ranges::min(calibrate(source, simulate_heart_rate, 40)) < kCalibrationLimit);
}

}  // namespace
}  // namespace ppc::test
