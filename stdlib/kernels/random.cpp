// The kernels that stdlib/distributions/draws.stan declares.
#include "ppc/random.h"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "stdlib/kernels/families.h"

namespace ppc::abi {
namespace {

using Int = std::int64_t;

/// Returns the midpoint of one of 2^52 equal subintervals of (0, 1), so that neither 0 nor 1 occurs.
double std_uniform(Rng& rng) { return (static_cast<double>(rng() >> 12U) + 0.5) * 0x1p-52; }

double std_normal(Rng& rng) { return boost::random::normal_distribution<>()(rng); }

double std_gamma(Rng& rng, double shape) {
  // Boost's acceptance test suffers cancellation at larger shapes, where the cube root of a draw is normal.
  constexpr double kMaxShape = 1e10;
  if (shape > kMaxShape)
    return shape * std::pow(1 - 1 / (9 * shape) + std_normal(rng) / (3 * std::sqrt(shape)), 3);
  return shape > 0 ? boost::random::gamma_distribution<>(shape)(rng) : 0;
}

/// Gamma(a) is Gamma(a + 1) U^(1/a), and only the second factor can underflow.
double log_std_gamma(Rng& rng, double shape) {
  if (shape >= 1) return std::log(std_gamma(rng, shape));
  const double larger = std::log(std_gamma(rng, shape + 1));
  return larger + std::log(std_uniform(rng)) / shape;
}

/// Boost's method loses precision in proportion to `trials`. So `trials` is first halved, as often as needed,
/// by drawing the median of their uniform variates.
Int binomial(Rng& rng, Int trials, double probability) {
  constexpr Int kMaxTrialCount = std::numeric_limits<std::int32_t>::max();
  Int success_count = 0;
  while (trials > kMaxTrialCount) {
    const Int below = trials / 2;
    const Int above = trials - below - 1;
    const double left = std_gamma(rng, static_cast<double>(below + 1));
    const double median = left / (left + std_gamma(rng, static_cast<double>(above + 1)));
    const bool is_success = median < probability;
    success_count += is_success ? below + 1 : 0;
    trials = is_success ? above : below;
    probability = is_success ? (probability - median) / (1 - median) : probability / median;
  }
  return success_count + boost::random::binomial_distribution<Int>(trials, probability)(rng);
}

Int poisson(Rng& rng, double rate) {
  return rate > 0 ? boost::random::poisson_distribution<Int>(rate)(rng) : 0;
}

Int integer(Rng& rng, Int low, Int high) {
  return boost::random::uniform_int_distribution<Int>(low, high)(rng);
}

Int hypergeometric(Rng& rng, Int draws, Int successes, Int failures) {
  constexpr Int kMaxSequentialDraws = 200;
  Int success_count = 0;
  // A Bernoulli(1/2) draw assigns each item to the front or the back of the urn. Either the whole front is
  // drawn, or none of the back is.
  while (std::min(draws, successes) > kMaxSequentialDraws) {
    const Int front_successes = binomial(rng, successes, 0.5);
    const Int front_failures = binomial(rng, failures, 0.5);
    if (front_successes + front_failures > draws) {
      successes = front_successes;
      failures = front_failures;
    } else {
      success_count += front_successes;
      draws -= front_successes + front_failures;
      successes -= front_successes;
      failures -= front_failures;
    }
  }
  // The distribution is symmetric in `draws` and `successes`, so the loop runs over the smaller of the two.
  const Int draw_count = std::min(draws, successes);
  Int marked = std::max(draws, successes);
  for (Int draw_index = 0; draw_index < draw_count; ++draw_index) {
    if (integer(rng, 1, successes + failures - draw_index) > marked) continue;
    ++success_count;
    --marked;
  }
  return success_count;
}

/// Best and Fisher's rejection sampler with a wrapped Cauchy proposal, in terms of 1 - cos(angle), which
/// keeps its precision at any concentration.
double von_mises(Rng& rng, double concentration) {
  constexpr double kMinConcentration = 1e-16;
  if (concentration < kMinConcentration) return std::numbers::pi * (2 * std_uniform(rng) - 1);
  const double half = 0.5 / concentration;
  const double excess = half + half * (half / (std::hypot(1.0, half) + 1));
  while (true) {
    const double half_angle = std::numbers::pi * (std_uniform(rng) - 0.5);
    const double sine = std::sin(half_angle);
    const double cosine = std::cos(half_angle);
    const double versine = 2 * sine * sine * excess / (excess + 2 * cosine * cosine);
    const double c = concentration * (excess + versine);
    if (std_uniform(rng) <= c * std::exp(1 - c)) {
      return std::copysign(2 * std::asin(std::sqrt(std::min(0.5 * versine, 1.0))), half_angle);
    }
  }
}

template <typename T>
T& get_slot_value(Slot& slot) {
  if constexpr (std::is_same_v<T, double>) {
    return slot.real;
  } else {
    return slot.integer;
  }
}

template <typename Result, typename... Arguments>
void call_with_slots(Result (*draw)(Rng&, Arguments...), Rng& rng, Slot* slots) {
  [&]<std::size_t... K>(std::index_sequence<K...>) {
    get_slot_value<Result>(slots[0]) = draw(rng, get_slot_value<Arguments>(slots[K])...);
  }(std::index_sequence_for<Arguments...>{});
}

template <auto Draw>
constexpr Kernel make_draw_kernel(std::string_view name) {
  const Entry entry = [](Context& context, Slot* slots) {
    call_with_slots(Draw, *context.rng, slots);
    return Status::Ok;
  };
  return {.name = name, .entry = entry, .has_effects = true};
}

}  // namespace

std::span<const Kernel> get_random_kernels() {
  static constexpr std::array kTable{
      make_draw_kernel<std_uniform>("std_uniform_draw"),
      make_draw_kernel<std_normal>("std_normal_draw"),
      make_draw_kernel<std_gamma>("std_gamma_draw"),
      make_draw_kernel<log_std_gamma>("log_std_gamma_draw"),
      make_draw_kernel<binomial>("binomial_draw"),
      make_draw_kernel<poisson>("poisson_draw"),
      make_draw_kernel<integer>("integer_draw"),
      make_draw_kernel<hypergeometric>("hypergeometric_draw"),
      make_draw_kernel<von_mises>("von_mises_draw"),
  };
  return kTable;
}

}  // namespace ppc::abi
