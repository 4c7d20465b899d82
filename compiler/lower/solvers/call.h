// A solver is one kernel call, which gives each element of the result with its derivatives. `Derived` ties
// those to the arguments, so differentiation needs no rule for solvers.
#pragma once
#include "compiler/lower/intrinsics.h"
#include "compiler/lower/solvers/callback.h"
#include "compiler/lower/solvers/checks.h"
#include "stdlib/kernels/solvers/solve.h"

namespace ppc::lower {

/// Consumes the user's arguments in order, and collects those of the kernel.
class SolverCall {
 public:
  /// Derivatives in a row are with respect to the concatenated elements of these vectors.
  using Directions = std::vector<Tensor>;

  SolverCall(const IntrinsicCall& call, solvers::Method method);

  [[nodiscard]] const Context& context() const { return context_; }

  [[nodiscard]] SolverArgument take(std::string role);
  /// Returns whether control arguments follow those of the problem. The legacy solvers have them at the end.
  [[nodiscard]] bool find_controls();
  Tensor take_control(std::string role, Domain domain);
  /// Returns a positive int. The legacy solvers take a real, which is truncated.
  ir::Value take_count(std::string role);

  // These apply to all remaining arguments.
  void require_finite_arguments() const;
  [[nodiscard]] const Tensor& get_argument(std::size_t index) const { return arguments_[index].leaves[0]; }
  [[nodiscard]] Callback callback(Callback::Signature signature, ir::Value states) const;

  void set(solvers::Argument k, ir::Value value) { operands_[k] = value; }
  void set(solvers::Argument k, const Tensor& reals);
  void set(solvers::Argument k, Callback::Form form);
  void set_controls(ir::Value relative, const Tensor& absolute, ir::Value max_steps);
  void set_times(const SolverArgument& first, const SolverArgument& later);

  /// Calls the kernel, for a result of the given shape.
  void run(const Callback& callback, const Directions& directions, Indices shape, Indices slopes_shape);
  [[nodiscard]] ir::Value element_with_derivatives(const Indices& at, const Directions& directions) const;
  [[nodiscard]] const Tensor& slopes() const { return slopes_; }

 private:
  const ast::Call& node_;
  Context context_;
  Emitter& b_;
  Arguments arguments_;
  std::vector<ir::Value> operands_;
  Tensor rows_;
  Tensor slopes_;
};

}  // namespace ppc::lower
