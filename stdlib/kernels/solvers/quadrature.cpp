// Double-exponential quadrature by Boost.Math. The value and each derivative are integrated separately.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/math/quadrature/exp_sinh.hpp>
#include <boost/math/quadrature/sinh_sinh.hpp>
#include <boost/math/quadrature/tanh_sinh.hpp>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>
#include <vector>

#include "stdlib/kernels/solvers/methods.h"
#include "stdlib/kernels/solvers/peaks.h"

namespace ppc::solvers {
namespace {

namespace quadrature = boost::math::quadrature;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Caches the row of each node, since the integrals of the columns visit nearly the same nodes.
class Integrand {
 public:
  explicit Integrand(const Problem& problem)
      : problem_(problem),
        nodes_(allocate<Node>(problem.arena(), problem.get_integer(kDirections) > 0 ? kCacheSize : 1)),
        rows_{
            allocate<double>(problem.arena(), std::ssize(nodes_) * problem.get_integer(kCoupledWidth)).data(),
            std::ssize(nodes_), problem.get_integer(kCoupledWidth)} {
    std::ranges::fill(nodes_, Node{kNoNode, kNoNode});
  }

  double operator()(std::int64_t column, double x, double complement) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const Node node{std::bit_cast<std::uint64_t>(x), std::bit_cast<std::uint64_t>(complement)};
    const std::uint64_t hash = (node.x * kGoldenRatio + node.complement) * kGoldenRatio;
    const std::size_t slot = (hash >> (64U - kCacheIndexBits)) & (nodes_.size() - 1);
    double* row = rows_[static_cast<std::int64_t>(slot)];
    if (nodes_[slot] != node) problem_.evaluate(kCoupled, x, {}, {row, 1, rows_.width}, complement);
    nodes_[slot] = node;
    // Far into a tail, a function that has underflowed often has the derivative 0 * inf.
    return std::isnan(row[column]) && row[0] == 0 ? 0 : row[column];
  }

 private:
  static constexpr unsigned kCacheIndexBits = 11;
  static constexpr std::int64_t kCacheSize = std::int64_t{1} << kCacheIndexBits;
  static constexpr std::uint64_t kNoNode = ~std::uint64_t{0};
  struct Node {
    std::uint64_t x;
    std::uint64_t complement;
    bool operator==(const Node&) const = default;
  };

  const Problem& problem_;
  std::span<Node> nodes_;
  Rows rows_;
};

struct Estimate {
  double value = 0;
  double error = 0;
  double norm = 0;  ///< The integral of the absolute value.
};

struct Interval {
  double lower = 0;
  double upper = 0;
};

/// Applies the rule that suits the limits to `function(x, complement)`. The complement is NaN unless
/// `has_complement`. The value is not finite if the function is singular.
Estimate apply_rule(const auto& function, Interval interval, bool has_complement, double tolerance) {
  // The rules' node tables grow on demand. Threads cannot share them, since Boost publishes a level of nodes
  // before it has filled it.
  thread_local quadrature::tanh_sinh<double> finite_rule;
  thread_local quadrature::exp_sinh<double> half_line_rule;
  thread_local quadrature::sinh_sinh<double> line_rule;
  const auto [lower, upper] = interval;
  const auto without_complement = [&](double x) { return function(x, kNaN); };
  Estimate estimate;
  auto& [value, error, norm] = estimate;
  try {
    if (std::isinf(lower) && std::isinf(upper)) {
      value = line_rule.integrate(without_complement, tolerance, &error, &norm);
    } else if (std::isinf(lower) || std::isinf(upper)) {
      value = half_line_rule.integrate(without_complement, lower, upper, tolerance, &error, &norm);
    } else if (has_complement) {
      value = finite_rule.integrate(function, lower, upper, tolerance, &error, &norm);
    } else {
      value = finite_rule.integrate(without_complement, lower, upper, tolerance, &error, &norm);
    }
  } catch (const boost::math::evaluation_error&) {
    value = kNaN;
  } catch (const std::domain_error&) {
    value = kNaN;
  }
  return estimate;
}

std::string_view describe_column(std::int64_t column) {
  return column == 0 ? "the function" : "a derivative of the function";
}

/// Integrates every column over a partition of the range. Nodes cluster at the ends of each interval, so a
/// breakpoint at a narrow peak, a kink or a pole resolves it.
class Quadrature {
 public:
  Quadrature(const Problem& problem, const Integrand& integrand, Interval range)
      : problem_(problem),
        integrand_(integrand),
        range_(range),
        has_complement_(std::isfinite(range.lower) && std::isfinite(range.upper)),
        tolerance_(problem.get_real(kRelativeTolerance)),
        probe_row_(allocate_rows(problem.arena(), 1, problem.get_integer(kCoupledWidth))),
        breakpoints_{range.lower, range.upper} {
    constexpr std::size_t kTypicalNodeCount = 512;
    nodes_.reserve(kTypicalNodeCount);
    if (std::isfinite(range.lower) || std::isfinite(range.upper)) add_breakpoint(0);
  }

  void integrate(std::span<double> result) {
    constexpr int kMaxRetryCount = 3;
    add_argument_probes();
    for (int retry_count = 0;;) {
      const Estimate value = integrate_value();
      const std::optional<std::string> failure = integrate_columns(value, result);
      if (!failure) return;
      const std::optional<Bracket> peak =
          ++retry_count > kMaxRetryCount ? std::nullopt : find_unresolved_peak(nodes_);
      if (!peak || !split_at_peak(*peak)) reject(*failure);
    }
  }

 private:
  /// Returns the signed distance to the nearer limit, where zero counts as a limit if it is inside the range.
  /// That is the rule's own, more precise, `rule_complement` unless it refers to a breakpoint at a peak.
  [[nodiscard]] double get_complement(double x, Interval interval, double rule_complement) const {
    if (!has_complement_) return kNaN;
    const double lower = interval.lower >= 0 ? std::max(range_.lower, 0.0) : range_.lower;
    const double upper = interval.upper <= 0 ? std::min(range_.upper, 0.0) : range_.upper;
    if (lower == interval.lower && upper == interval.upper) return rule_complement;
    const double limit = x - lower < upper - x ? lower : upper;
    const double rule_limit = std::signbit(rule_complement) ? interval.lower : interval.upper;
    return limit == rule_limit ? rule_complement : limit - x;
  }

  [[nodiscard]] MagnitudeFunction get_magnitude_function() const {
    return [this](double x) {
      const bool succeeded = problem_.try_evaluate(kCoupled, x, {}, probe_row_, get_complement(x, {x, x}, 0));
      return succeeded && std::isfinite(*probe_row_.data) ? std::abs(*probe_row_.data) : 0;
    };
  }

  /// The location of a peak is often one of the integrand's arguments.
  void add_argument_probes() {
    constexpr std::int64_t kMaxProbesPerArgument = 16;
    const MagnitudeFunction magnitude = get_magnitude_function();
    for (const Argument argument : {kTheta, kRealData}) {
      for (const double x : problem_.get_reals(argument) | std::views::take(kMaxProbesPerArgument)) {
        if (x != 0 && range_.lower < x && x < range_.upper) probes_.push_back({x, magnitude(x)});
      }
    }
  }

  /// Returns false if `x` is outside the range, or within rounding of a breakpoint.
  bool add_breakpoint(double x) {
    const double min_gap = 1e-13 * std::abs(x);
    const auto next = std::ranges::upper_bound(breakpoints_, x);
    if (next == breakpoints_.begin() || next == breakpoints_.end()) return false;
    if (x - *std::prev(next) <= min_gap || *next - x <= min_gap) return false;
    breakpoints_.insert(next, x);
    return true;
  }

  bool split_at_peak(const Bracket& peak) {
    // The new nodes must not lose the maximum that the present ones have found.
    probes_.push_back(std::ranges::max(nodes_, {}, &Sample::magnitude));
    const bool is_new = add_breakpoint(locate_peak(get_magnitude_function(), peak));
    return add_breakpoint(0) || is_new;
  }

  /// Column 0 records its nodes.
  Estimate integrate_column(std::int64_t column) {
    if (column == 0) nodes_.clear();
    Estimate total;
    for (const auto [lower, upper] : std::views::pairwise(breakpoints_)) {
      const Interval interval{lower, upper};
      const auto function = [&](double x, double complement) {
        const double y = integrand_(column, x, get_complement(x, interval, complement));
        if (column == 0) nodes_.push_back({x, std::abs(y)});
        return y;
      };
      const Estimate part = apply_rule(function, interval, has_complement_, tolerance_);
      if (!std::isfinite(part.value))
        reject(fmt::format("{} has no finite integral from {} to {}", describe_column(column), lower, upper));
      total = {total.value + part.value, total.error + part.error, total.norm + part.norm};
    }
    return total;
  }

  /// Integrates column 0, and adds breakpoints until no probe shows a peak between the nodes.
  Estimate integrate_value() {
    constexpr std::size_t kMaxBreakpointCount = 64;
    for (bool has_scanned = false;;) {
      const Estimate estimate = integrate_column(0);
      const double min_area = tolerance_ * estimate.norm;
      std::optional<Bracket> peak = find_missed_peak(nodes_, probes_, min_area, range_.lower, range_.upper);
      if (!peak && estimate.norm < std::numeric_limits<double>::min() && !std::exchange(has_scanned, true)) {
        if (const auto sample = scan_for_support(get_magnitude_function(), range_.lower, range_.upper))
          probes_.push_back(*sample);
        peak = find_missed_peak(nodes_, probes_, min_area, range_.lower, range_.upper);
      }
      if (!peak) return estimate;
      if (breakpoints_.size() >= kMaxBreakpointCount || !split_at_peak(*peak))
        reject(
            fmt::format("the function has a peak near {} that is too narrow to integrate", peak->middle.x));
    }
  }

  /// Fills `result`, given the estimate for column 0. Returns the reason if a column does not converge.
  std::optional<std::string> integrate_columns(const Estimate& value, std::span<double> result) {
    for (std::int64_t column = 0; column <= problem_.get_integer(kDirections); ++column) {
      const Estimate estimate = column == 0 ? value : integrate_column(column);
      if (estimate.error > tolerance_ * estimate.norm) {
        return fmt::format(
            "the integral of {} has an estimated relative error of {:g}, above the tolerance {:g}",
            describe_column(column), estimate.error / estimate.norm, tolerance_);
      }
      result[column] = estimate.value;
    }
    return std::nullopt;
  }

  const Problem& problem_;
  const Integrand& integrand_;
  Interval range_;
  bool has_complement_;
  double tolerance_;
  Rows probe_row_;
  std::vector<double> breakpoints_;  ///< In order, with both limits.
  std::vector<Sample> probes_;       ///< Evaluations that the nodes must be consistent with.
  std::vector<Sample> nodes_;
};

}  // namespace

void integrate_function(const Problem& problem) {
  const double lower = problem.get_reals(kTimes)[0];
  const double upper = problem.get_reals(kTimes)[1];
  const std::span<double> result = problem.get_reals(kSolution);
  const Integrand integrand(problem);
  std::ranges::fill(result, 0.0);
  if (lower < upper) Quadrature(problem, integrand, {lower, upper}).integrate(result);
  const std::span<double> slopes = problem.get_reals(kSlopes);
  if (problem.get_flag(kFirstTimeVaries) && std::isfinite(lower)) slopes[0] = integrand(0, lower, 0);
  if (problem.get_flag(kLaterTimesVary) && std::isfinite(upper)) slopes[1] = integrand(0, upper, 0);
}

}  // namespace ppc::solvers
