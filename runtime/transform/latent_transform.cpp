#include "runtime/transform/latent_transform.h"

#include <algorithm>
#include <cmath>

#include "runtime/transform/short_vectors.h"
#include "support/x86.h"

namespace ppc::transform {
namespace {

constexpr double kMinLogitArgument = 0.01;

double clamp_logit_argument(double p) { return std::clamp(p, kMinLogitArgument, 1 - kMinLogitArgument); }

class LatentTransform final : public Transform {
 public:
  explicit LatentTransform(std::shared_ptr<const TransformPlan> plan)
      : plan_(std::move(plan)),
        map_(plan_->pattern),
        node_values_(plan_->program.size()),
        node_adjoints_(node_values_.size()),
        variables_(plan_->dimension + 1, 1),
        variable_adjoints_(variables_.size()),
        states_(plan_->step_starts.size() - 1),
        logit_arguments_(plan_->logit_coordinates.size()) {}

  [[nodiscard]] std::unique_ptr<Transform> clone() const override { return create_transform(plan_); }
  [[nodiscard]] std::span<const int> get_whitened_coordinates() const override { return plan_->coordinates; }
  [[nodiscard]] std::span<const std::vector<int>> get_local_scale_groups() const override {
    return plan_->local_scale_groups;
  }
  [[nodiscard]] double get_relative_cost() const override { return plan_->relative_cost; }
  [[nodiscard]] std::string describe() const override { return plan_->description; }

  double apply(std::span<const double> coordinates, std::span<double> point) override {
    return x86::with_host_lanes([&]<class> { return run_forward(coordinates, point); });
  }

  void pull_back(std::span<double> gradient) override {
    x86::with_host_lanes([&]<class> { run_backward(gradient); });
  }

  void invert(std::span<double> point) override {
    for (const int i : plan_->logit_coordinates) point[i] = invert_extended_logit(point[i]);
    factor_precision(point);
    std::ranges::copy(point, variables_.begin());
    for (std::size_t k = 0; k < states_.size(); ++k) {
      const TransformPlan::StepTerm& state = get_step(k).front();
      variables_[state.index] = (variables_[state.index] - sum_terms(get_step(k).subspan(1))) /
                                (state.coefficient * node_values_[state.factor]);
    }
    std::copy_n(variables_.begin(), point.size(), point.begin());
    gather_latents(point, map_.values);
    map_.invert();
    scatter_latents(map_.noise, point);
  }

 private:
  using Step = std::span<const TransformPlan::StepTerm>;

  double run_forward(std::span<const double> coordinates, std::span<double> point) {
    const double log_jacobian = factor_precision(coordinates);
    gather_latents(coordinates, map_.noise);
    map_.apply();
    std::ranges::copy(coordinates, point.begin());
    scatter_latents(map_.values, point);
    if (!states_.empty()) apply_steps(point);
    return log_jacobian + apply_logits(point);
  }

  void run_backward(std::span<double> gradient) {
    std::ranges::fill(node_adjoints_, 0);
    node_adjoints_[plan_->step_log_jacobian] = 1;
    pull_back_logits(gradient);
    if (!states_.empty()) pull_back_steps(gradient);
    gather_latents(gradient, map_.adjoints);
    map_.pull_back();
    scatter_latents(map_.adjoints, gradient);
    if (uses_fallback_) return;
    for (const auto& [factor, runs, coefficients] : plan_->components) {
      const double* next = coefficients.data();
      double sum = 0;
      for (const auto [first, count] : runs)
        sum += compute_dot(std::exchange(next, next + count), &map_.entry_adjoints[first], count);
      node_adjoints_[factor] += sum;
    }
    plan_->program.add_gradient(node_values_, node_adjoints_, gradient);
  }

  /// Returns the log determinant of the whole transform.
  double factor_precision(std::span<const double> point) {
    constexpr double kMaxGrowth = 1e12;
    const auto factor = [&] {
      assemble_entries(*plan_, node_values_, map_);
      return map_.factor() + node_values_[plan_->step_log_jacobian];
    };
    plan_->program.evaluate(point, node_values_);
    const double log_jacobian = factor();
    uses_fallback_ =
        !std::isfinite(log_jacobian) || map_.is_singular() ||
        std::ranges::any_of(plan_->components, [&](const TransformPlan::Component& component) {
          const double reference = std::abs(plan_->fallback_values[component.factor]);
          return !(std::abs(node_values_[component.factor]) < kMaxGrowth * (reference > 0 ? reference : 1));
        });
    if (!uses_fallback_) return log_jacobian;
    node_values_ = plan_->fallback_values;
    return factor();
  }

  /// Returns the log determinant.
  double apply_logits(std::span<double> point) {
    double log_jacobian = 0;
    for (std::size_t k = 0; k < logit_arguments_.size(); ++k) {
      double& x = point[plan_->logit_coordinates[k]];
      const double p = clamp_logit_argument(logit_arguments_[k] = x);
      x = std::log(p / (1 - p)) + (x - p) / (p * (1 - p));
      log_jacobian -= std::log(p * (1 - p));
    }
    return log_jacobian;
  }

  void pull_back_logits(std::span<double> gradient) const {
    for (std::size_t k = 0; k < logit_arguments_.size(); ++k) {
      double& adjoint = gradient[plan_->logit_coordinates[k]];
      const double p = clamp_logit_argument(logit_arguments_[k]);
      adjoint = (adjoint + (p == logit_arguments_[k] ? 2 * p - 1 : 0)) / (p * (1 - p));
    }
  }

  void apply_steps(std::span<double> point) {
    std::ranges::copy(point, variables_.begin());
    for (std::size_t k = states_.size(); k-- > 0;) {
      double& variable = variables_[get_step(k).front().index];
      states_[k] = variable;
      variable = sum_terms(get_step(k));
    }
    std::copy_n(variables_.begin(), point.size(), point.begin());
  }

  void pull_back_steps(std::span<double> gradient) {
    std::ranges::copy(gradient, variable_adjoints_.begin());
    for (std::size_t k = 0; k < states_.size(); ++k) {
      const int state = get_step(k).front().index;
      const double adjoint = std::exchange(variable_adjoints_[state], 0);
      variables_[state] = states_[k];
      for (const auto [index, factor, coefficient] : get_step(k)) {
        variable_adjoints_[index] += adjoint * coefficient * node_values_[factor];
        node_adjoints_[factor] += adjoint * coefficient * variables_[index];
      }
    }
    std::copy_n(variable_adjoints_.begin(), gradient.size(), gradient.begin());
  }

  [[nodiscard]] Step get_step(std::size_t k) const {
    const std::vector<int>& starts = plan_->step_starts;
    return Step(plan_->step_terms).subspan(starts[k], starts[k + 1] - starts[k]);
  }

  [[nodiscard]] double sum_terms(Step terms) const {
    double sum = 0;
    for (const auto [index, factor, coefficient] : terms)
      sum += coefficient * node_values_[factor] * variables_[index];
    return sum;
  }

  void gather_latents(std::span<const double> point, std::span<double> latents) const {
    for (std::size_t k = 0; k < latents.size(); ++k) latents[k] = point[plan_->coordinates[k]];
  }

  void scatter_latents(std::span<const double> latents, std::span<double> point) const {
    for (std::size_t k = 0; k < latents.size(); ++k) point[plan_->coordinates[k]] = latents[k];
  }

  std::shared_ptr<const TransformPlan> plan_;
  GaussianMap map_;
  std::vector<double> node_values_;
  std::vector<double> node_adjoints_;
  std::vector<double> variables_;  ///< The operands of the steps.
  std::vector<double> variable_adjoints_;
  std::vector<double> states_;  ///< The value that each step replaced.
  std::vector<double> logit_arguments_;
  bool uses_fallback_ = false;
};

}  // namespace

double invert_extended_logit(double x) {
  const double p = clamp_logit_argument(1 / (1 + std::exp(-x)));
  return p + (x - std::log(p / (1 - p))) * p * (1 - p);
}

void assemble_entries(const TransformPlan& plan, std::span<const double> values, GaussianMap& map) {
  map.entries = plan.constant_entries;
  for (const auto& [factor, runs, coefficients] : plan.components) {
    const double* next = coefficients.data();
    for (const auto [first, count] : runs)
      add_scaled(&map.entries[first], values[factor], std::exchange(next, next + count), count);
  }
}

std::unique_ptr<Transform> create_transform(std::shared_ptr<const TransformPlan> plan) {
  return std::make_unique<LatentTransform>(std::move(plan));
}

}  // namespace ppc::transform
