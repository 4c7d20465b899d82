#pragma once
#include <atomic>
#include <functional>

#include "compiler/analysis/native_environment.h"
#include "compiler/analysis/recurrences.h"
#include "compiler/ir/walk.h"

namespace ppc::analysis {

/// Executes a density's IR with Taylor models in place of reals. Calls other than matrix products run
/// natively, and give constants. Lowering combines the Jacobian that a solver returns with its arguments, so
/// the result is still linearized.
class TaylorInterpreter {
 public:
  using TermSink = std::function<void(const TaylorModel&)>;

  TaylorInterpreter(const ir::Function& density, const NativeEnvironment& environment, ExpressionGraph& graph,
                    RecurrenceTable& recurrences, const std::atomic<bool>* cancel);

  /// Calls `on_term` with each term of the log density that has latents. Throws `AnalysisFailure` or
  /// `Cancelled`.
  void run(std::vector<TaylorModel> point, TermSink on_term);

  /// Returns whether the terms so far do not depend on the point of expansion, except through branches.
  [[nodiscard]] bool is_exact() const { return algebra_.is_exact; }

  /// The number of multiplications in the matrix products of the last run.
  double matrix_product_work = 0;

 private:
  /// The value of an instruction. A Bool is a real that is 0 or 1, since it may depend on scale parameters.
  struct Register {
    std::int64_t integer = 0;
    TaylorModel real;
    std::vector<std::int64_t> integers;
    std::vector<TaylorModel> reals;
  };

  /// An instruction that may carry the state of a recurrence.
  struct Writer {
    std::uint64_t bit = 0;
    bool is_value_shared = false;  ///< The value has a use besides the next iteration, unlike a partial sum.
  };

  void find_writers(const ir::Block& block, const ir::Inst* loop, const ir::InstMap<int>& use_counts);
  Register& get(const ir::Inst* inst) { return registers_[inst->number]; }
  void run_block(const ir::Block& block);
  void run_instruction(const ir::Inst* inst);
  void run_loop(const ir::Inst* loop);
  void run_access(const ir::Inst* inst);
  void run_matrix_product(const ir::Inst* call);
  void run_native_call(const ir::Inst* call);
  std::int64_t compute_integer(const ir::Inst* inst);
  TaylorModel compute_real(const ir::Inst* inst);
  TaylorModel load_real(const ir::Inst* buffer, std::int64_t index);
  void record_write(const ir::Inst* inst, TaylorModel& value, const TaylorModel& old_element);
  std::int64_t get_size(const ir::Inst* buffer);
  void resize_buffer(const ir::Inst* buffer, std::int64_t size, const Register& fill);
  void count_steps(std::int64_t count);

  const ir::Function& density_;
  const NativeEnvironment& environment_;
  ExpressionGraph& graph_;
  RecurrenceTable& recurrences_;
  const std::atomic<bool>* cancel_;
  TaylorAlgebra algebra_{graph_};
  std::vector<Register> registers_;  ///< Indexed by `Inst::number`.
  ir::InstMap<Writer> writers_;
  int writer_count_ = 0;
  TermSink on_term_;
  std::int64_t step_count_ = 0;
};

}  // namespace ppc::analysis
