#include "compiler/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/autodiff/activity.h"
#include "compiler/autodiff/forward.h"
#include "compiler/autodiff/reverse.h"
#include "compiler/autodiff/second_order.h"
#include "compiler/codegen/host.h"
#include "compiler/factors/marginalize.h"
#include "compiler/ir/cost.h"
#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/assume_finite.h"
#include "compiler/passes/coalesce_loops.h"
#include "compiler/passes/collapse_rows.h"
#include "compiler/passes/distribute_loops.h"
#include "compiler/passes/fuse_loops.h"
#include "compiler/passes/hoist_invariants.h"
#include "compiler/passes/if_convert.h"
#include "compiler/passes/infer_tolerances.h"
#include "compiler/passes/merge_updates.h"
#include "compiler/passes/multiply_logs.h"
#include "compiler/passes/order_additions.h"
#include "compiler/passes/parallelize_loops.h"
#include "compiler/passes/partially_evaluate.h"
#include "compiler/passes/pool_constants.h"
#include "compiler/passes/prepare_derivatives.h"
#include "compiler/passes/promote_loop_carried_loads.h"
#include "compiler/passes/remove_dead_code.h"
#include "compiler/passes/remove_dead_stores.h"
#include "compiler/passes/scalarize_buffers.h"
#include "compiler/passes/select_math_algorithms.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/split_sums.h"
#include "compiler/passes/strip_derivatives.h"
#include "compiler/passes/tabulate.h"
#include "compiler/passes/vectorize.h"
#include "ppc/error.h"

namespace ppc {
namespace {

class Pipeline {
 public:
  Pipeline(ir::Module module, const PipelineOptions& options)
      : module_(std::move(module)), options_(options) {
    finish_step("lower");
    run_pass("remove_dead_code", remove_dead_code);
  }

  /// The optimisations that apply to any function, and precede differentiation.
  void optimize_loops() {
    if (!options_.optimize) return;
    clean_up();
    clean_up(Unrolling::ShortLoops);
    run_pass("order_additions", order_additions, Cells::Skip);
    run_pass("hoist_invariants", hoist_invariants);
    run_pass("fuse_loops", fuse_loops);
    clean_up();
  }

  void specialize_density() {
    if (!options_.optimize) return;
    run_on_entry("prepare_derivatives", prepare_derivatives);
    run_on_entry("split_sums", split_sums);  // Before hoisting, so that log(sigma) leaves its loop.
    run_pass("hoist_invariants", hoist_invariants);
    run_pass("remove_dead_code", remove_dead_code);
    run_partial_evaluation();
    // Partial evaluation makes sizes constant and removes checks, which enables more of each of these passes.
    clean_up(Unrolling::ShortLoops);
    run_pass("hoist_invariants", hoist_invariants);
    run_pass("fuse_loops", fuse_loops);
    clean_up();
    const bool coalesced = coalesce_loops(module_.entry());
    finish_step("flatten_nests");  // The documented name for `--dump`.
    if (coalesced) {
      run_partial_evaluation();
      clean_up();
    }
    run_pass("infer_tolerances",
             infer_tolerances);  // Before collapsing, whose weights would hide the terms of the sum.
    run_pass("collapse_rows", collapse_rows);
    run_pass("simplify", simplify, Unrolling::None);
    run_pass("tabulate", tabulate);
    run_pass("hoist_invariants", hoist_invariants);
    run_loop_distribution();
  }

  /// Must follow all loop fusion, which would reverse it.
  void run_loop_distribution() {
    if (!options_.optimize) return;
    run_pass("remove_dead_code", remove_dead_code);
    run_pass("order_additions", order_additions, Cells::Include);  // After `split_sums` has bypassed cells.
    run_pass("distribute_loops", distribute_loops);
    run_pass("remove_dead_code", remove_dead_code);
  }

  void differentiate_in_reverse_mode() {
    const int first_derived = module_.entry().size();
    differentiate_reverse(module_, options_.optimize ? Sweeps::Interleaved : Sweeps::Separate);
    finish_step("differentiate");
    if (options_.optimize && options_.assume_finite)
      run_on_entry("assume_finite", assume_finite, first_derived);
  }

  /// Differentiates `output` with respect to the point.
  void differentiate_in_forward_mode(ir::ParamRole output) {
    const int derivative = differentiate_forward(
        module_, 0, {std::to_underlying(ir::ParamRole::Point), std::to_underlying(output)});
    module_.entry() = std::exchange(module_.functions[derivative], ir::Function("unused"));
    finish_step("differentiate");
  }

  void require_second_derivative() {
    run_pass("remove_dead_code", remove_dead_code);
    for (const ir::Function& function : module_.functions) {
      std::vector<ir::Value> roots;
      std::ranges::copy_if(function.params, std::back_inserter(roots),
                           [](ir::Value p) { return p->is_buffer && p->type == ir::Type::Real; });
      if (crosses_primitive(function, roots)) throw NoSecondDerivative();
    }
  }

  Executable generate_code() {
    run_pass("strip_derivatives", strip_derivatives);
    run_pass("remove_dead_code", remove_dead_code);
    const double estimated_cycles = ir::estimate_cycles(module_.entry().body);
    if (options_.optimize) {
      clean_up();
      run_pass("hoist_invariants", hoist_invariants);
      run_pass("merge_updates", merge_updates);
      run_pass("promote_loop_carried_loads", promote_loop_carried_loads);
      run_pass("parallelize_loops", parallelize_loops);
      clean_up();
      run_pass("merge_updates", merge_updates);  // Repeated, since `simplify` splits merged checks.
      run_pass("vectorize", vectorize,
               options_.vector_width > 0 ? options_.vector_width : get_host_vector_width());
      run_pass("multiply_logs", multiply_logs);
      run_pass("remove_dead_code", remove_dead_code);
    }
    run_pass("select_math_algorithms", select_math_algorithms);
    if (options_.cache != nullptr) {
      run_pass("pool_constants", pool_constants);
    }
    verify("the last pass");
    Executable code(module_, options_.optimize ? Executable::OptLevel::Full : Executable::OptLevel::None,
                    options_.cache, should_dump("llvm") ? options_.dump : nullptr);
    code.estimated_cycles = estimated_cycles;
    return code;
  }

  ir::Module prepare_for_analysis() && {
    clean_up();  // Checks narrow the ranges of the indices, and then are removed.
    ir::walk_blocks(module_.entry().body, [](ir::Block& block) {
      std::erase_if(block, [](const ir::Inst* inst) {
        return inst->op == ir::Op::Check || (inst->kernel != nullptr && inst->kernel->has_effects);
      });
    });
    run_pass("remove_dead_code", remove_dead_code);
    run_on_entry("prepare_derivatives", prepare_derivatives);
    run_pass("hoist_invariants", hoist_invariants);
    clean_up();
    return std::move(module_);
  }

  ir::Module sum_out_states(const factors::MarginalOptions& marginal) && {
    if (options_.optimize) clean_up();  // Fewer instructions take less time to trace.
    factors::marginalize(module_, marginal);
    verify("marginalize");
    return std::move(module_);
  }

  void require_dumped_steps() const {
    for (const std::string& requested : options_.dump_after) {
      if (steps_.contains(requested)) continue;
      throw Error(DiagnosticCode::Argument, fmt::format("no step `{}` ran", requested),
                  fmt::format("the steps are {}", fmt::join(steps_, ", ")));
    }
  }

 private:
  void clean_up(Unrolling unrolling = Unrolling::None) {
    run_pass("scalarize_buffers", scalarize_buffers);
    run_pass("if_convert", if_convert);
    run_pass("simplify", simplify, unrolling);
    run_pass("remove_dead_code", remove_dead_code);
    run_pass("remove_dead_stores", remove_dead_stores);
    run_pass("remove_dead_code", remove_dead_code);
  }

  void run_partial_evaluation() {
    partially_evaluate(module_, [&](ir::Module setup) { return run_once(std::move(setup)); });
    finish_step("split_setup");  // The documented name for `--dump`.
  }

  [[nodiscard]] bool run_once(ir::Module module) const {
    PipelineOptions unoptimized = options_;
    unoptimized.optimize = false;
    abi::Context context;
    context.cancel = options_.cancel;
    return compile(std::move(module), unoptimized).run(context, nullptr) == abi::Status::Ok;
  }

  /// Runs a module pass once, or a function pass on every function.
  template <class Pass, class... Arguments>
  void run_pass(std::string_view name, Pass pass, Arguments... arguments) {
    if constexpr (std::invocable<Pass, ir::Module&>) {
      pass(module_);
    } else {
      for (ir::Function& function : module_.functions) pass(function, arguments...);
    }
    finish_step(name);
  }

  template <class Pass, class... Arguments>
  void run_on_entry(std::string_view name, Pass pass, Arguments... arguments) {
    pass(module_.entry(), arguments...);
    finish_step(name);
  }

  void finish_step(std::string_view name) {
    if (options_.cancel != nullptr && *options_.cancel) throw Cancelled();
    if (!options_.dump) return;
    if (should_dump(name)) options_.dump(fmt::format("// after {}\n{}", name, ir::to_string(module_)));
    // When dumping, verify after every step, so that invalid IR is attributed to the step that produced it.
    verify(name);
  }

  void verify(std::string_view stage) const {
    for (const ir::Function& function : module_.functions) ir::verify(function, stage);
  }

  [[nodiscard]] bool should_dump(std::string_view name) {
    steps_.insert(name);
    const auto is_requested = [&](const std::string& requested) {
      return requested == name || requested == "all";
    };
    return options_.dump && std::ranges::any_of(options_.dump_after, is_requested);
  }

  std::set<std::string_view> steps_{"all", "factors"};  // The caller prints the factor graph.
  ir::Module module_;
  const PipelineOptions& options_;
};

}  // namespace

Executable compile(ir::Module module, const PipelineOptions& options) {
  Pipeline pipeline(std::move(module), options);
  pipeline.optimize_loops();
  pipeline.run_loop_distribution();
  return pipeline.generate_code();
}

ir::Module prepare_for_analysis(ir::Module density, const PipelineOptions& options) {
  return Pipeline(std::move(density), options).prepare_for_analysis();
}

ir::Module sum_out_states(ir::Module joint_density, const factors::MarginalOptions& marginal,
                          const PipelineOptions& options) {
  return Pipeline(std::move(joint_density), options).sum_out_states(marginal);
}

Executable compile_gradient(ir::Module density, const PipelineOptions& options) {
  Pipeline pipeline(std::move(density), options);
  pipeline.optimize_loops();
  pipeline.specialize_density();
  pipeline.differentiate_in_reverse_mode();
  Executable code = pipeline.generate_code();
  pipeline.require_dumped_steps();
  return code;
}

Executable compile_directional_derivative(ir::Module density, const PipelineOptions& options) {
  Pipeline pipeline(std::move(density), options);
  pipeline.optimize_loops();
  pipeline.specialize_density();
  pipeline.differentiate_in_forward_mode(ir::ParamRole::LogDensity);
  return pipeline.generate_code();
}

Executable compile_hessian_product(ir::Module density, const PipelineOptions& options) {
  Pipeline pipeline(std::move(density), options);
  pipeline.optimize_loops();
  pipeline.specialize_density();
  pipeline.differentiate_in_reverse_mode();
  pipeline.require_second_derivative();
  pipeline.differentiate_in_forward_mode(ir::ParamRole::Gradient);
  return pipeline.generate_code();
}

}  // namespace ppc
