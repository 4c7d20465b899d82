// Boost Odeint's explicit steppers, configured to take the same steps as in Stan.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/numeric/odeint/integrate/max_step_checker.hpp>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/dense_output_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_cash_karp54.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <tuple>

#include "stdlib/kernels/solvers/lines.h"
#include "stdlib/kernels/solvers/methods.h"
#include "support/x86.h"

namespace odeint = boost::numeric::odeint;

namespace ppc::solvers {
namespace {

/// A stepper's vectors are non-owning, and are allocated from the arena of the state that they copy.
struct State : Rows {
  abi::Arena* arena = nullptr;
};

}  // namespace
}  // namespace ppc::solvers

namespace boost::numeric::odeint {

using ppc::solvers::State;

template <>
struct is_resizeable<State> : boost::true_type {};

template <>
struct same_size_impl<State, State> {
  static bool same_size(const State& a, const State& b) { return a.size() == b.size(); }
};

template <>
struct resize_impl<State, State> {
  static void resize(State& a, const State& b) {
    a = {ppc::solvers::allocate_rows(*b.arena, b.count, b.width), b.arena};
  }
};

template <>
struct copy_impl<State, State> {
  static void copy(const State& from, State& to) {
    if (from.data != to.data) std::copy_n(from.data, from.size(), to.data);
  }
};

}  // namespace boost::numeric::odeint

namespace ppc::solvers {
namespace {

/// Odeint passes the states, followed by an element-wise operation, which also accepts SIMD lanes.
template <class Lanes>
struct LineAlgebra {
  template <class... Arguments>
  static void for_each(const Arguments&... arguments) {
    const auto all = std::tie(arguments...);
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      const auto operation = std::get<sizeof...(K)>(all);
      const std::int64_t count = get_line_count(std::get<0>(all));
      Lanes* const starts[] = {get_lines<Lanes>(std::get<K>(all))...};
      for (std::int64_t i = 0; i < count; ++i) operation(starts[K][i]...);
    }(std::make_index_sequence<sizeof...(Arguments) - 1>());
  }

  static void for_each3(const auto&... arguments) { for_each(arguments...); }
  static void for_each4(const auto&... arguments) { for_each(arguments...); }
  static void for_each5(const auto&... arguments) { for_each(arguments...); }
  static void for_each6(const auto&... arguments) { for_each(arguments...); }
  static void for_each7(const auto&... arguments) { for_each(arguments...); }
  static void for_each8(const auto&... arguments) { for_each(arguments...); }
};

/// Works in place, since the calling convention for returning a register depends on the instruction set.
void take_absolute_values(auto&... registers) {
  ((registers = registers > -registers ? registers : -registers), ...);
}

/// Odeint's default error norm in one pass: the maximum ratio of error to tolerance, over values and
/// derivatives.
template <class Lanes>
struct ErrorNorm {
  double absolute = 0;
  double relative = 0;

  double error(const auto& /*algebra*/, const State& state, const State& slope, const State& error,
               double step) const {
    typename Lanes::Register max_ratio = {};
    for (std::int64_t i = 0; i < get_line_count(state); ++i) {
      Lanes::each_part([&](std::size_t k) {
        auto value = get_lines<Lanes>(state)[i].parts[k];
        auto rate = get_lines<Lanes>(slope)[i].parts[k];
        auto local_error = get_lines<Lanes>(error)[i].parts[k];
        take_absolute_values(value, rate, local_error);
        const auto ratio = local_error / (absolute + relative * (value + step * rate));
        max_ratio = max_ratio < ratio ? ratio : max_ratio;
      });
    }
    return std::ranges::max(std::bit_cast<std::array<double, kLaneCount / Lanes::kParts>>(max_ratio));
  }
};

template <template <class...> class Tableau, class Lanes>
using Controlled = odeint::controlled_runge_kutta<Tableau<State, double, State, double, LineAlgebra<Lanes>>,
                                                  ErrorNorm<Lanes>>;

constexpr double kInitialStepSize = 0.1;

/// Integrates through the output times with the same steps as Odeint's `integrate_times`. That function
/// treats times within 2e-16 of each other as equal, whatever their scale, and may then interpolate before
/// its first step.
struct Integration {
  const Problem& problem;
  State state;
  std::span<const double> times = problem.get_reals(kTimes);

  [[nodiscard]] auto system() const {
    return [&problem = problem](const State& at, State& slope, double time) {
      problem.evaluate(kCoupled, time, at, slope);
    };
  }

  /// `step(target)` takes one step, and returns the time reached. `finish(target)` then sets the state.
  void run(const auto& step, const auto& finish) const {
    double time = times[0];
    for (std::int64_t k = 1; k < std::ssize(times); ++k) {
      try {
        for (std::int64_t steps = 0; time < times[k]; ++steps) {
          if (steps == problem.get_integer(kMaxSteps)) reject_too_many_steps(problem, times[k]);
          time = step(times[k]);
        }
      } catch (const odeint::step_adjustment_error&) {
        reject(fmt::format("no step size met the tolerances on the way to time {}", times[k]));
      }
      finish(times[k]);
      std::copy_n(state.data, state.size(), problem.get_solution(k - 1).data);
    }
  }

  /// Steps past each output time but the last, and interpolates.
  void run_with_dense_output(auto stepper) {
    stepper.initialize(state, times[0], kInitialStepSize);
    const auto step = [&](double /*target*/) {
      const double time = stepper.current_time();
      if (time + stepper.current_time_step() > times.back()) {
        stepper.initialize(stepper.current_state(), time, times.back() - time);
      }
      return stepper.do_step(system()).second;
    };
    run(step, [&](double target) { stepper.calc_state(target, state); });
  }

  /// Ends a step at each output time, and then resumes with the previous step size.
  void run_with_truncated_steps(auto stepper) {
    double time = times[0];
    double size = kInitialStepSize;
    const auto step = [&](double target) {
      for (odeint::failed_step_checker count_failure;; count_failure()) {
        double trial = std::min(size, target - time);
        const bool succeeded = stepper.try_step(system(), state, time, trial) == odeint::success;
        size = succeeded ? std::max(size, trial) : trial;
        if (succeeded) return time;
      }
    };
    run(step, [](double /*target*/) {});
  }
};

}  // namespace

void integrate_runge_kutta(const Problem& problem, const Rows& start) {
  Integration integration{problem, {start, &problem.arena()}};
  // The callback loads whole vectors, and a load that spans narrower stores defeats store forwarding.
  x86::with_host_lanes([&]<class Lanes> {
    const ErrorNorm<Lanes> norm{problem.get_reals(kAbsoluteTolerances)[0],
                                problem.get_real(kRelativeTolerance)};
    using DormandPrince = Controlled<odeint::runge_kutta_dopri5, Lanes>;
    using CashKarp = Controlled<odeint::runge_kutta_cash_karp54, Lanes>;
    if (problem.get_method() == Method::CashKarp) return integration.run_with_truncated_steps(CashKarp(norm));
    integration.run_with_dense_output(odeint::dense_output_runge_kutta<DormandPrince>(DormandPrince(norm)));
  });
}

}  // namespace ppc::solvers
