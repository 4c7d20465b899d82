// From lowered IR to machine code.
#pragma once
#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/codegen/executable.h"
#include "compiler/ir/ir.h"

namespace ppc {
namespace factors {
struct MarginalOptions;
}

struct PipelineOptions {
  /// If false, no optional pass runs and code is generated quickly. Only then does a failure carry its
  /// values, and is it certain to be the first in program order.
  bool optimize = true;
  /// If true, a gradient is faster, but its log density is NaN at a point that must be re-evaluated without
  /// this option.
  bool assume_finite = false;
  int vector_width = 0;                       ///< 0 selects the widest vectors of the host.
  const std::atomic<bool>* cancel = nullptr;  ///< Setting the flag makes compilation throw `Cancelled`.
  CodeCache* cache = nullptr;  ///< If not null, constants are pooled and machine code is reused.
  std::vector<std::string> dump_after;
  std::function<void(std::string_view)> dump;
};

/// Compiles the module without differentiating it.
[[nodiscard]] Executable compile(ir::Module module, const PipelineOptions& options);

// A density's entry takes (point, lp) and adds the log density to lp[0], which the caller sets to zero.

/// Returns `density` without its checks and prints, and with its loops as written.
[[nodiscard]] ir::Module prepare_for_analysis(ir::Module density, const PipelineOptions& options);

/// Returns the result of `factors::marginalize` on a density that also takes the states.
[[nodiscard]] ir::Module sum_out_states(ir::Module joint_density, const factors::MarginalOptions& marginal,
                                        const PipelineOptions& options);

/// The compiled entry takes (point, lp, gradient), and overwrites the gradient. Throws `Error` if
/// `dump_after` names a step that never ran.
[[nodiscard]] Executable compile_gradient(ir::Module density, const PipelineOptions& options);

/// The compiled entry takes (point, lp, direction, slope), and adds the derivative to slope[0].
[[nodiscard]] Executable compile_directional_derivative(ir::Module density, const PipelineOptions& options);

/// The compiled entry takes (point, lp, gradient, direction, product), and overwrites the gradient and the
/// Hessian's product with the direction. The density must be lowered to order 2. May throw
/// `NoSecondDerivative`.
[[nodiscard]] Executable compile_hessian_product(ir::Module density, const PipelineOptions& options);

}  // namespace ppc
