#include "interfaces/bridgestan/shared_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ppc/error.h"
#include "ppc/methods.h"
#include "ppc/version.h"

namespace ppc::bridgestan {
namespace {

/// `rejection` is the result of the last call of `evaluator`.
void throw_if_rejected(const Evaluator& evaluator, const std::optional<std::string>& rejection) {
  if (rejection) throw Error(evaluator.get_last_failure());
}

/// Returns `log_density`, which may be minus infinity. Throws `Error` if a failed check caused that.
double check_log_density(double log_density, Evaluator& evaluator, std::span<const double> point) {
  if (!std::isfinite(log_density)) throw_if_rejected(evaluator, evaluator.failed_check(point));
  return log_density;
}

std::string join(const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, ",")); }

}  // namespace

SharedModel::SharedModel(std::string name, Model model)
    : model_(std::move(model)),
      dimension_(model_.dimension()),
      name_(std::move(name)),
      // nutpie looks for the last line.
      info_(fmt::format("Compiled by ppc {}, standing in for BridgeStan\nSTAN_THREADS=true\n", version())),
      unconstrained_names_(join(model_.unconstrained_names(NameOrder::Stan))) {
  for (const bool transformed : {false, true}) {
    for (const bool generated : {false, true}) {
      names_[transformed][generated] = join(select({transformed, generated}, model_.column_names()));
    }
  }
}

template <class T>
std::vector<T> SharedModel::select(Columns columns, std::vector<T> row) const {
  const auto end_of = [&](Block block) {
    return row.begin() + static_cast<std::ptrdiff_t>(model_.column_count(block));
  };
  if (!columns.generated) row.erase(end_of(Block::TransformedParameters), row.end());
  if (!columns.transformed) row.erase(end_of(Block::Parameters), end_of(Block::TransformedParameters));
  return row;
}

std::size_t SharedModel::count(Columns columns) const {
  const std::size_t generated = model_.column_count() - model_.column_count(Block::TransformedParameters);
  return model_.column_count(columns.transformed ? Block::TransformedParameters : Block::Parameters) +
         (columns.generated ? generated : 0);
}

double SharedModel::log_density(DensityTerms terms, std::span<const double> point) const {
  Evaluator& local_evaluator = evaluator(terms);
  return check_log_density(local_evaluator.log_density(point, terms), local_evaluator, point);
}

double SharedModel::log_density_gradient(DensityTerms terms, std::span<const double> point,
                                         std::span<double> gradient) const {
  Evaluator& local_evaluator = evaluator(terms);
  return check_log_density(local_evaluator.log_density_gradient(point, gradient), local_evaluator, point);
}

void SharedModel::constrain(Columns columns, std::span<const double> point, Rng* rng,
                            std::span<double> values) const {
  if (!columns.generated) {
    throw_if_rejected(
        evaluator(),
        evaluator().constrain(point, columns.transformed ? Block::TransformedParameters : Block::Parameters,
                              values));
    return;
  }
  if (rng == nullptr)
    throw Error(DiagnosticCode::Argument, "generated quantities need a random number generator");
  std::vector<double> row(model_.column_count());
  throw_if_rejected(evaluator(), evaluator().generate(point, *rng, row));
  std::ranges::copy(select(columns, std::move(row)), values.begin());
}

void SharedModel::unconstrain(std::span<const double> values, std::span<double> point) const {
  throw_if_rejected(evaluator(), evaluator().unconstrain(values, point));
}

void SharedModel::unconstrain(const Data& values, std::span<double> point) const {
  std::ranges::copy(unconstrain_parameters(model_, values), point.begin());
}

void SharedModel::initialize(const Data& given, Rng& rng, double radius, int max_attempts, bool jacobian,
                             std::span<double> point) const {
  if (!(radius >= 0) || std::isinf(radius))
    throw Error(DiagnosticCode::Argument, "the radius must be finite and not negative");
  if (max_attempts < 1) throw Error(DiagnosticCode::Argument, "there must be at least one try");
  Evaluator& local_evaluator = evaluator({.jacobian = jacobian});
  std::uniform_real_distribution coordinate(-radius, radius);
  std::vector<double> gradient(dimension_);
  bool is_rejected = false;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    std::ranges::generate(point, [&] { return coordinate(rng); });
    is_rejected = local_evaluator.unconstrain(given, point).has_value();
    if (!is_rejected && std::isfinite(local_evaluator.log_density_gradient(point, gradient)) &&
        std::ranges::all_of(gradient, [](double slope) { return std::isfinite(slope); })) {
      return;
    }
  }
  Diagnostic summary{
      .code = DiagnosticCode::Initialization,
      .message = fmt::format("none of {} starting points works. At the last one:", max_attempts)};
  if (is_rejected || local_evaluator.explain_rejection(point))
    throw Error(std::vector{summary, local_evaluator.get_last_failure()});
  summary.message += "\nthe log density or its gradient is not finite";
  throw Error(std::move(summary));
}

}  // namespace ppc::bridgestan
