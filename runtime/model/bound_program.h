#pragma once
#include <compare>
#include <map>
#include <mutex>

#include "compiler/lower/storage.h"
#include "runtime/model/runner.h"

namespace ppc::model {

/// Identifies one compiled variant of the program.
struct Build {
  enum class Kind {
    Gradient,
    GuardedGradient,  ///< For points at which an optimised `Gradient` gives a NaN density or a failed
                      ///< speculation.
    DirectionalDerivative,
    HessianProduct,
    Density,
    Explanation,  ///< A density that fails at the statement that makes it zero.
    /// With integer parameters, the other densities are marginal. This one takes the states, as `Generate`
    /// and `Unconstrain` do, and fails at the statement that makes it zero.
    JointDensity,
    DrawStates,
    Generate,
    Unconstrain,
  };

  Kind kind = Kind::Gradient;
  bool optimize = false;  ///< Only an unoptimised build can report the cause of a failure.
  bool drop_constants = false;
  bool jacobian = false;
  Block last = Block::GeneratedQuantities;  ///< The last block that `Generate` runs.

  auto operator<=>(const Build&) const = default;
};

/// A program whose data have been read and transformed. Safe to share between threads.
class BoundProgram {
 public:
  /// `program` must outlive this object. With a `cache`, the code is compiled so that other data can share
  /// it.
  BoundProgram(const ast::Program& program, Data data, ModelOptions options, CodeCache* cache);

  /// Compiles `build` on the first call. The result lives as long as this object.
  [[nodiscard]] const CompiledFunction& get_function(const Build& build,
                                                     const std::atomic<bool>* cancel) const;

  [[nodiscard]] const ast::Program& get_program() const { return program_; }
  [[nodiscard]] const lower::Storage& get_storage() const { return storage_; }
  [[nodiscard]] const std::vector<OutputVariable>& get_variables() const { return variables_; }
  [[nodiscard]] Data copy_data() const;
  [[nodiscard]] const ModelOptions& get_options() const { return options_; }
  [[nodiscard]] const std::string& get_data_account() const { return data_account_; }
  [[nodiscard]] const DataEncoding& get_encoding() const { return encoding_; }
  [[nodiscard]] std::string compute_source_fingerprint() const;
  [[nodiscard]] const std::string& get_data_fingerprint() const { return data_fingerprint_; }

 private:
  struct Slot {
    std::mutex compile_mutex;
    std::unique_ptr<const CompiledFunction> function;
  };

  void bind_data(Data data);
  [[nodiscard]] CompiledFunction compile_build(const Build& build, const std::atomic<bool>* cancel) const;

  const ast::Program& program_;
  CodeCache* cache_;
  ModelOptions options_;
  lower::Storage storage_;
  std::vector<OutputVariable> variables_;
  std::string data_account_;
  DataEncoding encoding_;
  std::string data_fingerprint_;
  mutable std::mutex slots_mutex_;
  mutable std::map<Build, Slot> slots_;
};

}  // namespace ppc::model
