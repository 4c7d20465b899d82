#include "runtime/model/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <experimental/scope>
#include <limits>
#include <utility>

#include "compiler/autodiff/second_order.h"
#include "compiler/ir/evaluate.h"
#include "ppc/error.h"
#include "ppc/random.h"
#include "runtime/differences.h"
#include "runtime/model/columns.h"
#include "runtime/model/count_bounds.h"
#include "runtime/model/fit_transform.h"
#include "runtime/model/inputs.h"
#include "runtime/model/mismatch.h"
#include "runtime/model/states.h"
#include "support/thread_pool.h"

namespace ppc::model {
namespace {

using abi::Status;
using Kind = Build::Kind;
using Output = Runner::Output;
using Point = std::span<const double>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

std::span<double> as_buffer(double& cell) { return {&cell, 1}; }

[[noreturn]] void throw_wrong_size(const char* label, std::size_t actual, std::size_t expected) {
  throw Error(DiagnosticCode::Argument,
              fmt::format("the {} has {} elements, but the model needs {}", label, actual, expected));
}

void check_size(const char* label, std::size_t actual, std::size_t expected) {
  if (actual != expected) throw_wrong_size(label, actual, expected);
}

/// Returns `input`, or a copy of it in `scratch` if it overlaps `output`.
Point copy_if_aliased(Point output, Point input, std::vector<double>& scratch) {
  const std::less before;
  if (before(input.data(), std::to_address(output.end())) &&
      before(output.data(), std::to_address(input.end())))
    return scratch = std::vector(input.begin(), input.end());
  return input;
}

/// Returns the number of calls after which optimisation is likely to repay its compile time. It depends on
/// sizes and never on time, so that the last digits of the draws depend only on the seed.
std::int64_t compute_hot_threshold(const BoundProgram& program, std::size_t column_count) {
  constexpr std::int64_t kBreakEvenElementCount = 2'000'000;
  constexpr std::int64_t kMinCallCount = 20;
  auto elements = static_cast<std::int64_t>(column_count) + 1;
  for (const lower::Field& field : program.get_storage().fields())
    elements += field.elements ? field.elements->size : 0;
  return std::max(kMinCallCount, kBreakEvenElementCount / elements);
}

class CompiledEvaluator final : public Evaluator {
 public:
  CompiledEvaluator(std::shared_ptr<const BoundProgram> program, DensityTerms terms, int threads,
                    const std::atomic<bool>* cancel)
      : program_(std::move(program)),
        thread_pool_(threads - 1),
        runner_(program_->get_options()),
        terms_(terms),
        dimension_(program_->get_storage().dimension()),
        column_count_(count_columns(program_->get_variables(), Block::GeneratedQuantities)),
        hot_threshold_(compute_hot_threshold(*program_, column_count_)),
        states_(get_lower_states(*program_).size()) {
    if (cancel != nullptr) runner_.context.cancel = cancel;
    if (threads > 1) runner_.context.thread_pool = &thread_pool_;
  }

  [[nodiscard]] std::size_t dimension() const override { return dimension_; }

  double log_density_gradient(Point point, std::span<double> gradient) override {
    check_size("point", point.size(), dimension_);
    check_size("gradient", gradient.size(), dimension_);
    std::vector<double> scratch;
    point = copy_if_aliased(gradient, point, scratch);
    return compute_gradient(point, gradient, Output::Printed);
  }

  double probe_log_density(Point point) override {
    check_size("point", point.size(), dimension_);
    std::vector<double> gradient(dimension_);
    return compute_gradient(point, gradient, Output::Muted);
  }

  [[nodiscard]] std::unique_ptr<Transform> fit_transform(
      std::span<const std::vector<double>> points) override {
    for (const std::vector<double>& point : points) check_size("point", point.size(), dimension_);
    if (points.empty()) return nullptr;
    return model::fit_transform(*program_, get_analyzed_build(), points, runner_.context.cancel);
  }

  [[nodiscard]] double estimate_gradient_time() const override {
    return estimate_code_time(*program_, get_analyzed_build(), runner_.context.cancel);
  }

  void set_solver_limit(std::optional<std::int64_t> max_evaluations) override {
    runner_.solver_work =
        max_evaluations.transform([](std::int64_t limit) { return abi::SolverWork{limit}; });
  }

  [[nodiscard]] std::int64_t get_solver_work() const override {
    return runner_.solver_work ? runner_.solver_work->max_count : 0;
  }

  [[nodiscard]] bool exceeded_work_limit() const override {
    return runner_.solver_work && runner_.solver_work->max_count > runner_.solver_work->limit;
  }

  double log_density(Point point, DensityTerms terms) override {
    check_size("point", point.size(), dimension_);
    double lp = 0;
    const CompiledFunction& density =
        get_function(Kind::Density, terms, count_call_and_check_hot(density_call_count_));
    const Status status = runner_.run(density, Output::Printed, point, as_buffer(lp));
    return status == Status::Ok ? lp : handle_failure(status, point, terms);
  }

  double directional_derivative(Point point, Point direction) override {
    check_size("point", point.size(), dimension_);
    check_size("direction", direction.size(), dimension_);
    double lp = 0;
    double derivative_value = 0;
    const CompiledFunction& derivative = get_function(Kind::DirectionalDerivative, terms_, is_optimizing());
    const Status status = runner_.run(derivative, Output::Printed, point, as_buffer(lp), direction,
                                      as_buffer(derivative_value));
    if (status == Status::Ok) return derivative_value;
    handle_failure(status, point, terms_);
    return kNaN;
  }

  bool hessian_product(Point point, Point direction, std::span<double> product) override {
    check_size("point", point.size(), dimension_);
    check_size("direction", direction.size(), dimension_);
    check_size("product", product.size(), dimension_);
    std::vector<double> point_copy;
    std::vector<double> direction_copy;
    point = copy_if_aliased(product, point, point_copy);
    direction = copy_if_aliased(product, direction, direction_copy);
    const CompiledFunction* exact = get_hessian_function();
    if (exact == nullptr) {
      hessian_product_by_differences(*this, point, direction, product);
      return false;
    }
    double lp = 0;
    std::vector<double> gradient(dimension_);
    const Status status =
        runner_.run(*exact, Output::Printed, point, as_buffer(lp), std::span(gradient), direction, product);
    if (status != Status::Ok) {
      handle_failure(status, point, terms_);
      std::ranges::fill(product, kNaN);
    }
    return true;
  }

  bool hessian(Point point, std::span<double> matrix) override {
    check_size("Hessian", matrix.size(), dimension_ * dimension_);
    std::vector<double> scratch;
    point = copy_if_aliased(matrix, point, scratch);
    bool exact = true;
    std::vector<double> direction(dimension_);
    for (std::size_t i = 0; i < dimension_; ++i) {
      direction[i] = 1;
      exact = hessian_product(point, direction, matrix.subspan(i * dimension_, dimension_));
      direction[i] = 0;
      for (std::size_t j = 0; j < i; ++j) {
        double& below = matrix[i * dimension_ + j];
        double& above = matrix[j * dimension_ + i];
        below = above = (below + above) / 2;
      }
    }
    return exact;
  }

  std::optional<RejectionDetails> inspect_rejection(Point point) override {
    return replay(point, Kind::Explanation);
  }

  std::optional<std::string> explain_rejection(Point point) override {
    return inspect_rejection(point).transform(
        [](const RejectionDetails& details) { return details.message; });
  }

  std::optional<std::string> failed_check(Point point) override {
    const std::optional<RejectionDetails> rejection = replay(point, Kind::Density);
    if (!rejection || rejection->kind == RejectionDetails::Kind::FloatingPoint) return std::nullopt;
    return rejection->message;
  }

  [[nodiscard]] const Diagnostic& get_last_failure() const override { return last_failure_; }

  std::optional<std::string> constrain(Point point, Block last, std::span<double> values) override {
    if (last != Block::Parameters && last != Block::TransformedParameters) {
      throw Error(DiagnosticCode::Argument, "only parameters and transformed parameters can be constrained");
    }
    check_size("output", values.size(), count_columns(program_->get_variables(), last));
    if (!states_.empty()) {
      Rng rng(boost::hash_range(point.begin(), point.end()), 0);
      if (auto message = draw_states(point, rng, values)) return message;
    }
    return write_columns(point, last, count_call_and_check_hot(constrain_call_count_), values, nullptr);
  }

  std::optional<std::string> generate(Point point, Rng& rng, std::span<double> values) override {
    check_size("output", values.size(), column_count_);
    const bool optimize = count_call_and_check_hot(generate_call_count_);
    if (auto message = draw_states(point, rng, values)) return message;
    return write_columns(point, Block::GeneratedQuantities, optimize, values, &rng);
  }

  std::vector<LowBound> find_low_bounds(std::span<const std::vector<double>> points) override {
    Rng rng(0, 0);
    const StateSampler sampler{
        .draw =
            [&](std::size_t k) {
              return draw_states(points[k], rng, {}) ? std::span<std::int64_t>() : states_;
            },
        .is_possible = [&](std::size_t k) { return run_joint_density(points[k]) == Status::Ok; }};
    return model::find_low_bounds(*program_, points.size(), sampler, runner_.context.cancel);
  }

  void skip_generations(std::int64_t count) override { generate_call_count_ += count; }

  std::optional<std::string> unconstrain(const Data& values, std::span<double> point) override {
    const bool has_states = is_extended(point);
    const lower::Storage& storage = program_->get_storage();
    runner_.host.read = [&](std::size_t index, const abi::Span& elements) {
      const lower::Field& field = storage.fields()[index];
      const auto found = values.find(field.name);
      if (found == values.end()) return false;
      check_and_copy(field, storage.shape(field), found->second, elements);
      return true;
    };
    const Status status = runner_.run(get_function({Kind::Unconstrain}), Output::Muted,
                                      point.first(dimension_), reset_states());
    if (has_states) std::ranges::copy(states_, point.begin() + dimension_);
    return get_rejection_message(status);
  }

  std::optional<std::string> unconstrain(Point values, std::span<double> point) override {
    check_size("list of parameter values", values.size(),
               count_columns(program_->get_variables(), Block::Parameters));
    Data named;
    for (const OutputVariable& variable : program_->get_variables()) {
      if (variable.block != Block::Parameters) break;
      for (const OutputArray& array : variable.arrays) named[array.name] = gather_array(array, values);
    }
    return unconstrain(named, point);
  }

 private:
  [[nodiscard]] Build get_analyzed_build() const {
    return {Kind::Gradient, is_optimizing(), terms_.drop_constants, terms_.jacobian};
  }

  double compute_gradient(Point point, std::span<double> gradient, Output output) {
    if (gradient_ == nullptr) gradient_ = &get_function(Kind::Gradient, terms_, is_optimizing());
    double lp = 0;
    Status status = runner_.run_speculatively(*gradient_, output, point, as_buffer(lp), gradient);
    // If the caller cancelled, the second run throws.
    if (status == Status::Cancelled || (std::isnan(lp) && status == Status::Ok && is_optimizing())) {
      lp = 0;
      status = runner_.run(get_function(Kind::GuardedGradient, terms_, true), Output::Muted, point,
                           as_buffer(lp), gradient);
    }
    return status == Status::Ok ? lp : handle_failure(status, point, terms_);
  }

  std::span<std::int64_t> reset_states() {
    std::ranges::copy(get_lower_states(*program_), states_.begin());
    return states_;
  }

  /// Returns whether `point` includes the states. Throws `Error` if it has neither valid size.
  [[nodiscard]] bool is_extended(Point point) const {
    if (point.size() != dimension_ + states_.size()) check_size("point", point.size(), dimension_);
    return point.size() > dimension_;
  }

  /// Draws the states unless `point` includes them. If the point is rejected, fills `values` with NaN and
  /// returns the message.
  std::optional<std::string> draw_states(Point point, Rng& rng, std::span<double> values) {
    if (is_extended(point) || states_.empty()) {
      std::ranges::transform(point.subspan(dimension_), states_.begin(), ir::saturate_to_integer);
      return std::nullopt;
    }
    double lp = 0;
    const auto attempt = [&](bool optimize, Output) {
      const CompiledFunction& sampler = get_function({Kind::DrawStates, optimize});
      const auto states = reset_states();
      return optimize ? runner_.run_speculatively(sampler, Output::Muted, point, as_buffer(lp), states)
                      : runner_.run(sampler, Output::Muted, point, as_buffer(lp), states);
    };
    auto message = get_rejection_message(runner_.run_with_replay(is_optimizing(), &rng, attempt));
    if (message) std::ranges::fill(values, kNaN);
    return message;
  }

  Status run_joint_density(Point point) {
    double lp = 0;
    return runner_.run(get_function(Kind::JointDensity, terms_), Output::Muted, point, as_buffer(lp),
                       std::span(states_));
  }

  /// Explains a marginal density of zero by one state, since every state then has a density of zero.
  std::optional<RejectionDetails> explain_zero_marginal(Point point) {
    reset_states();
    if (run_joint_density(point) == Status::Ok) return std::nullopt;
    Diagnostic failure = runner_.describe_failure();
    failure.message =
        fmt::format("no value of the integer parameters has a positive density; at their lower bounds, {}",
                    failure.message);
    return RejectionDetails{.message = record_failure(std::move(failure))};
  }

  /// Runs the unoptimised build `kind`, and checks the optimised gradient against it if it accepts `point`.
  std::optional<RejectionDetails> replay(Point point, Kind kind) {
    check_size("point", point.size(), dimension_);
    const CompiledFunction& reference = get_function(kind, terms_);
    double lp = 0;
    if (auto message = get_rejection_message(runner_.run(reference, Output::Muted, point, as_buffer(lp))))
      return RejectionDetails{.message = std::move(*message), .violation = runner_.get_violation()};
    if (kind == Kind::Explanation && !states_.empty() && !(lp > -kInfinity))
      return explain_zero_marginal(point);
    if (!is_optimizing() || !std::isfinite(lp) || std::isfinite(probe_log_density(point)))
      return std::nullopt;
    if (exceeded_work_limit()) return RejectionDetails{.message = record_failure(runner_.describe_failure())};

    // Floating-point exception flags belong to a thread, so the comparison runs single-threaded.
    abi::ThreadPool* thread_pool = std::exchange(runner_.context.thread_pool, nullptr);
    const std::experimental::scope_exit restore_thread_pool(
        [&] { runner_.context.thread_pool = thread_pool; });
    const auto evaluate_reference = [&](Point x) {
      double value = 0;
      return runner_.run(reference, Output::Muted, x, as_buffer(value)) == Status::Ok ? value : -kInfinity;
    };
    const auto [mismatch_kind, diagnostic] =
        classify_mismatch(point, evaluate_reference, [&](Point x) { return probe_log_density(x); });
    return RejectionDetails{.kind = mismatch_kind, .message = record_failure(diagnostic)};
  }

  std::optional<std::string> write_columns(Point point, Block last, bool optimize_first,
                                           std::span<double> values, Rng* rng) {
    if (is_extended(point)) point = point.first(dimension_);
    std::vector<double> scratch;
    point = copy_if_aliased(values, point, scratch);
    const auto attempt = [&](bool optimize, Output output) {
      std::ranges::fill(values, kNaN);
      return runner_.run(get_function({.kind = Kind::Generate, .optimize = optimize, .last = last}), output,
                         point, values, std::span(states_));
    };
    return get_rejection_message(runner_.run_with_replay(optimize_first, rng, attempt));
  }

  [[nodiscard]] bool is_optimizing() const { return program_->get_options().optimize; }

  const CompiledFunction* get_hessian_function() {
    try {
      if (!hessian_) hessian_ = &get_function(Kind::HessianProduct, terms_, is_optimizing());
    } catch (const NoSecondDerivative&) {
      hessian_ = nullptr;
    }
    return *hessian_;
  }

  bool count_call_and_check_hot(std::int64_t& calls) const {
    return is_optimizing() && ++calls > hot_threshold_;
  }

  [[nodiscard]] const CompiledFunction& get_function(const Build& build) const {
    return program_->get_function(build, runner_.context.cancel);
  }

  [[nodiscard]] const CompiledFunction& get_function(Kind kind, DensityTerms terms,
                                                     bool optimize = false) const {
    return get_function({kind, optimize, terms.drop_constants, terms.jacobian});
  }

  /// Stores `failure` for `get_last_failure`, and returns it formatted.
  std::string record_failure(Diagnostic failure) {
    last_failure_ = std::move(failure);
    return format_diagnostic(last_failure_);
  }

  /// Returns the message if a run of unoptimised code rejected the point. Throws `Error` if it was fatal.
  std::optional<std::string> get_rejection_message(Status status) {
    if (status == Status::Fatal) throw Error(runner_.describe_failure());
    return status == Status::Ok ? std::nullopt : std::optional(record_failure(runner_.describe_failure()));
  }

  /// Returns the log density of a point whose evaluation failed. Throws `Error` unless the first failure in
  /// source order is a rejection.
  double handle_failure(Status status, Point point, DensityTerms terms) {
    if (status == Status::Rejected) return -kInfinity;
    Diagnostic optimized_failure = runner_.describe_failure();
    double lp = 0;
    const Status reference_status =
        runner_.run(get_function(Kind::Density, terms), Output::Muted, point, as_buffer(lp));
    if (reference_status == Status::Rejected) return -kInfinity;
    if (reference_status == Status::Fatal) throw Error(runner_.describe_failure());
    optimized_failure.severity = Severity::Note;
    throw Error(
        std::vector{make_internal_error("optimised code fails at a point that unoptimised code accepts"),
                    std::move(optimized_failure)});
  }

  std::shared_ptr<const BoundProgram> program_;
  abi::ThreadPool thread_pool_;
  Runner runner_;
  DensityTerms terms_;
  std::size_t dimension_;
  std::size_t column_count_;
  const CompiledFunction* gradient_ = nullptr;
  std::optional<const CompiledFunction*> hessian_;
  std::int64_t hot_threshold_;
  std::vector<std::int64_t> states_;
  std::int64_t density_call_count_ = 0;
  std::int64_t constrain_call_count_ = 0;
  std::int64_t generate_call_count_ = 0;
  Diagnostic last_failure_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(std::shared_ptr<const BoundProgram> program, DensityTerms terms,
                                          int threads, const std::atomic<bool>* cancel) {
  return std::make_unique<CompiledEvaluator>(std::move(program), terms, threads, cancel);
}

}  // namespace ppc::model
