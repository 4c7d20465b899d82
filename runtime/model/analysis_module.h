#pragma once
#include "compiler/analysis/native_environment.h"
#include "runtime/model/compiled_function.h"
#include "runtime/model/runner.h"

namespace ppc::model {

/// A density in the form that `compiler/analysis` interprets, with machine code for the functions that it
/// calls.
class AnalysisModule {
 public:
  /// `lowered` must outlive it, and loses its module.
  AnalysisModule(lower::Lowered& lowered, const std::atomic<bool>* cancel);
  AnalysisModule(const AnalysisModule&) = delete;
  AnalysisModule& operator=(const AnalysisModule&) = delete;

  [[nodiscard]] const ir::Function& get_density() const { return density_; }
  [[nodiscard]] const analysis::NativeEnvironment& get_environment() const { return environment_; }

 private:
  void compile_callees(ir::Module module, const std::atomic<bool>* cancel);

  Runner runner_;
  ir::Function density_;
  std::vector<std::shared_ptr<ir::Array>> globals_;  ///< Keeps the arrays of `density_` alive.
  std::optional<Executable> callees_;
  analysis::NativeEnvironment environment_;
};

}  // namespace ppc::model
