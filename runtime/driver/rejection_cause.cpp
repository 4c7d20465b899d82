#include "runtime/driver/rejection_cause.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <tuple>

#include "ppc/stan_csv.h"

namespace ppc {
namespace {

using Point = std::vector<double>;
using Kind = RejectionDetails::Kind;

/// The file, line and column of a statement.
using Location = std::tuple<std::string, std::size_t, std::size_t>;

/// The step for finite differences at a boundary, in the units of `Path::length`.
constexpr double kDifferenceStep = 1e-4;

Location get_location(const Span& span) { return {span.file, span.line, span.column}; }

/// A path between two points that is straight in the asinh of each coordinate, so that bisection takes few
/// steps even towards 1e300.
struct Path {
  Point start;
  Point end;
  /// The largest change in the asinh of a coordinate.
  double length = std::ranges::max(std::views::zip_transform(
      [](double a, double b) { return std::abs(std::asinh(b) - std::asinh(a)); }, start, end));

  [[nodiscard]] Point interpolate(double distance) const {
    const auto interpolate_coordinate = [&](double a, double b) {
      return a == b ? a : std::sinh(std::lerp(std::asinh(a), std::asinh(b), distance / length));
    };
    return {std::from_range, std::views::zip_transform(interpolate_coordinate, start, end)};
  }
};

/// Two nearly equal distances along a path: the model accepts the first and rejects the second.
struct Boundary {
  Path path;
  double accepted = 0;
  double rejected = path.length;

  [[nodiscard]] Point get_point_beyond(int step_count) const {
    return path.interpolate(rejected + step_count * kDifferenceStep);
  }
};

/// A constant bound on one column of the parameters block.
struct ParameterBound {
  std::size_t column = 0;
  bool is_upper = false;
  double value = 0;

  [[nodiscard]] std::string format() const {
    return fmt::format("{}={:g}", is_upper ? "upper" : "lower", value);
  }
};

/// Returns the number with at most five significant digits between `a` and `b`, if there is one.
std::optional<double> find_round_number(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  if (low <= 0 && 0 <= high) return 0;
  const std::string digits = fmt::format("{:.5g}", a);
  double rounded = 0;
  std::from_chars(digits.data(), std::to_address(digits.end()), rounded);
  const double tolerance = high - low;
  return low - tolerance <= rounded && rounded <= high + tolerance ? std::optional(rounded) : std::nullopt;
}

/// Examines rejected points relative to one draw.
class BoundarySearch {
 public:
  /// Limits the solvers of `evaluator` to a small multiple of their work at `draw`.
  BoundarySearch(const Model& model, Evaluator& evaluator, const Point& draw)
      : model_(model), evaluator_(evaluator), draw_(draw) {
    constexpr std::int64_t kMaxWorkRatio = 8;
    constexpr std::int64_t kMinWorkLimit = 1000;
    evaluator.set_solver_limit(std::numeric_limits<std::int64_t>::max());
    draw_log_density_ = evaluator.probe_log_density(draw);
    has_solver_ = evaluator.get_solver_work() > 0;
    evaluator.set_solver_limit(std::max(kMinWorkLimit, kMaxWorkRatio * evaluator.get_solver_work()));
  }

  /// Returns nothing for a point that is accepted, or too expensive to replay.
  std::optional<RejectionDetails> inspect(const Point& point) {
    const std::optional<RejectionDetails> details = evaluator_.inspect_rejection(point);
    const bool is_aborted = details && details->kind == Kind::Statement && evaluator_.exceeded_work_limit();
    return is_aborted ? std::nullopt : details;
  }

  /// Returns a diagnostic with a fix if an error in the program explains the rejection of `point`.
  std::optional<Diagnostic> find_program_error(const Point& point) {
    const Boundary boundary = bisect(isolate_coordinate(point));
    const std::optional<RejectionDetails> details = inspect(boundary.get_point_beyond(1));
    if (!details || details->kind != Kind::Statement) return std::nullopt;
    Diagnostic cause = evaluator_.get_last_failure();
    if (const std::optional<ParameterBound> bound = find_parameter_bound(boundary)) {
      cause.hint = fmt::format(
          "the declaration of `{}` allows values that this statement rejects; declare it with `<{}>`",
          element_name(model_.column_names()[bound->column]), format_bounds(*bound, boundary.path));
    } else if (crosses_bound(boundary, *details)) {
      cause.hint =
          "the declarations of the parameters allow values that this statement rejects; declare the bounds "
          "or "
          "the constrained type (such as `ordered` or `simplex`) that it needs, or use a link function such "
          "as "
          "`exp` or `inv_logit`";
    } else if (is_in_posterior(boundary)) {
      cause.hint =
          "the posterior extends to points that this statement rejects, so the draws omit them. Declare any "
          "constraint that is intended; otherwise avoid the overflow, rounding or solver failure, for "
          "example "
          "by computing on the log scale";
    } else {
      return std::nullopt;
    }
    return cause;
  }

 private:
  bool accepts(const Point& point) { return std::isfinite(evaluator_.probe_log_density(point)); }

  /// Returns a rejected point that differs from the draw in one coordinate if bisection finds one, or else in
  /// a prefix of the coordinates.
  Point isolate_coordinate(const Point& rejected) {
    const auto copy_range = [&](std::size_t first, std::size_t end) {
      Point mixed = draw_;
      std::copy(rejected.data() + first, rejected.data() + end, mixed.data() + first);
      return mixed;
    };
    const auto indices = std::views::iota(std::size_t{0}, rejected.size() - 1);
    const std::size_t index =
        std::ranges::partition_point(indices, [&](std::size_t i) { return accepts(copy_range(0, i + 1)); }) -
        indices.begin();
    return copy_range(accepts(copy_range(index, index + 1)) ? 0 : index, index + 1);
  }

  Boundary bisect(const Point& rejected) {
    constexpr double kTolerance = 1e-10;
    Boundary boundary{{draw_, rejected}};
    while (boundary.rejected - boundary.accepted > kTolerance) {
      const double middle = std::midpoint(boundary.accepted, boundary.rejected);
      (accepts(boundary.path.interpolate(middle)) ? boundary.accepted : boundary.rejected) = middle;
      if (evaluator_.exceeded_work_limit())
        throw Error(DiagnosticCode::Limit, "the solver exceeded its work limit");
    }
    return boundary;
  }

  Point constrain(const Point& point) {
    Point values(model_.column_count(Block::Parameters));
    evaluator_.constrain(point, Block::Parameters, values);
    return values;
  }

  std::optional<ParameterBound> find_parameter_bound(const Boundary& boundary) {
    // A transform that has saturated at a declared bound changes by less than this in one step.
    constexpr double kMinChange = 1e-10;
    const Point inside = constrain(boundary.path.interpolate(boundary.accepted));
    const Point outside = constrain(boundary.get_point_beyond(0));
    const Point beyond = constrain(boundary.get_point_beyond(1));
    const std::vector changed(std::from_range,
                              std::views::iota(std::size_t{0}, inside.size()) |
                                  std::views::filter([&](std::size_t i) { return inside[i] != beyond[i]; }));
    if (changed.size() != 1) return std::nullopt;
    const std::size_t column = changed.front();
    const double change = beyond[column] - inside[column];
    if (!std::isfinite(change) || std::abs(change) < kMinChange * std::max(1.0, std::abs(inside[column])))
      return std::nullopt;
    return find_round_number(inside[column], outside[column]).transform([&](double value) {
      return ParameterBound{column, change > 0, value};
    });
  }

  /// Formats `bound`, with the parameter's bound on the other side of the draw if that is missing too.
  std::string format_bounds(const ParameterBound& bound, const Path& path) {
    constexpr double kSearchDistance = 5;
    const Point opposite = path.interpolate(-kSearchDistance);
    const bool is_rejected = !accepts(opposite) && !evaluator_.exceeded_work_limit();
    const auto other = is_rejected ? find_parameter_bound(bisect(opposite)) : std::nullopt;
    if (!other) return bound.format();
    return fmt::format("{}, {}", (bound.is_upper ? *other : bound).format(),
                       (bound.is_upper ? bound : *other).format());
  }

  /// Returns whether the violation in `first`, from one step beyond the boundary, grows linearly with the
  /// next two steps. A saturated value is constant, and rounding noise is not linear.
  bool crosses_bound(const Boundary& boundary, const RejectionDetails& first) {
    constexpr double kMinSlope = 1e-3;
    constexpr double kLinearityTolerance = 0.01;
    // Within its tolerances, the result of a solver may cross a bound that the exact solution does not.
    if (has_solver_ || !std::isfinite(first.violation)) return false;
    const auto second = inspect(boundary.get_point_beyond(2));
    const auto third = inspect(boundary.get_point_beyond(3));
    if (!second || !third) return false;
    const double change = second->violation - first.violation;
    return std::abs(change) > kMinSlope * kDifferenceStep &&
           std::abs(third->violation - second->violation - change) < kLinearityTolerance * std::abs(change);
  }

  bool is_in_posterior(const Boundary& boundary) {
    constexpr double kMaxLogDensityDrop =
        8;  // A density ratio of 1 in 3000, about one draw of a default run.
    return evaluator_.probe_log_density(boundary.path.interpolate(boundary.accepted)) >
           draw_log_density_ - kMaxLogDensityDrop;
  }

  const Model& model_;
  Evaluator& evaluator_;
  const Point& draw_;
  double draw_log_density_ = 0;
  bool has_solver_ = false;
};

/// Runs `step`, and ignores an `Error`: a probe that is cancelled, or fails where the sampler did not, must
/// not lose the run.
void run_ignoring_errors(const auto& step) {
  try {
    step();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace

std::string find_rejection_cause(const Model& model, std::span<const ChainReport> chains, const Point& draw,
                                 const std::atomic<bool>* cancel) {
  constexpr std::size_t kMaxSearchesPerStatement = 2;
  constexpr std::size_t kMaxSearchCount = 8;
  std::vector<Point> examples;
  for (const ChainReport& chain : chains) examples.append_range(chain.rejections.examples);
  std::erase_if(examples, [](const Point& point) {
    return point.empty() || !std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
  });
  if (examples.empty() || draw.empty()) return {};
  // The nearest points are the least likely to overflow.
  std::ranges::stable_sort(examples, {}, [&](const Point& point) { return Path{draw, point}.length; });

  const std::unique_ptr<Evaluator> evaluator = model.evaluator({}, 1, cancel);
  std::map<Location, std::string> causes;
  run_ignoring_errors([&] {
    BoundarySearch search(model, *evaluator, draw);
    std::map<Location, std::size_t> example_counts;
    std::size_t search_count = 0;
    for (const Point& example : examples) {
      run_ignoring_errors([&] {
        const std::optional<RejectionDetails> details = search.inspect(example);
        if (!details || details->kind == Kind::FloatingPoint) return;
        if (details->kind == Kind::InternalError) {
          causes.emplace(Location(), details->message);
          return;
        }
        const Location location = get_location(evaluator->get_last_failure().span);
        if (++example_counts[location] > kMaxSearchesPerStatement || ++search_count > kMaxSearchCount) return;
        if (const auto cause = search.find_program_error(example))
          causes.emplace(get_location(cause->span), format_diagnostic(*cause, {.shows_severity = false}));
      });
    }
  });
  return fmt::to_string(fmt::join(std::views::values(causes), "\n"));
}

}  // namespace ppc
