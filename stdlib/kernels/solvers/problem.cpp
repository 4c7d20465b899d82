#include "stdlib/kernels/solvers/problem.h"

#include <fmt/core.h>

#include <algorithm>

namespace ppc::solvers {

void reject(std::string message) { throw Failure{abi::Status::Rejected, std::move(message)}; }

void Rows::get_values(double* values) const {
  for (std::int64_t i = 0; i < count; ++i) values[i] = data[i * width];
}

void Rows::set_values(const double* values) const {
  for (std::int64_t i = 0; i < count; ++i) data[i * width] = values[i];
}

Rows allocate_rows(abi::Arena& arena, std::int64_t count, std::int64_t width) {
  const std::span<double> lines =
      allocate<double>(arena, (count * width + kDoublesPerLine - 1) / kDoublesPerLine * kDoublesPerLine);
  std::ranges::fill(lines, 0.0);
  return {lines.data(), count, width};
}

bool Problem::try_evaluate(Argument form, double time, const Rows& input, const Rows& output,
                           double complement) const {
  const abi::Arena::Mark scoped_mark = context_.scoped.mark();
  try {
    evaluate(form, time, input, output, complement);
    return true;
  } catch (const Failure& failure) {
    if (failure.status == abi::Status::Cancelled || work_.count > work_.limit) throw;
    context_.failed_site = abi::kNoSite;
    context_.scoped.release(scoped_mark);
    return false;
  }
}

void Problem::reject_over_work_limit() const {
  reject(fmt::format("the solver exceeded the caller's limit of {} callback evaluations", work_.limit));
}

StateJacobian::StateJacobian(const Problem& problem)
    : problem_(problem),
      input_(problem.allocate_state_rows(kByState)),
      output_(problem.allocate_state_rows(kByState)) {
  for (std::int64_t i = 0; i < input_.count; ++i) input_[i][1 + i] = 1;
}

void StateJacobian::evaluate(double time, const double* state, double* matrix) const {
  input_.set_values(state);
  problem_.evaluate(kByState, time, input_, output_);
  for (std::int64_t j = 0; j < input_.count; ++j) {
    for (std::int64_t i = 0; i < output_.count; ++i) *matrix++ = output_[i][1 + j];
  }
}

}  // namespace ppc::solvers
