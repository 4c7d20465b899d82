#pragma once
#include <set>

#include "runtime/model/inputs.h"
#include "runtime/model/inputs_sizes.h"

namespace ppc::model {

/// Supplies the data to the `prepare` module, and collects a diagnostic for every error in them.
class InputReader final : public lower::DataHost {
 public:
  /// Recodes `data` to the levels in `stored`.
  InputReader(const ast::Program& program, const lower::Storage& storage, Data data,
              const DataEncoding& stored);

  /// Implements `lower::Host::read`. For an invalid value, records the errors and returns false.
  bool read(std::size_t field);
  bool begin(lower::DataStep step, std::size_t field) override;
  void check(std::size_t field, const lower::Bound& bound) override;
  bool finish() override;

  /// Returns whether a step has begun since the last failure, and `finish` has not been reached.
  [[nodiscard]] bool is_reading() const { return current_field_.has_value(); }
  /// Records that the current step failed with `diagnostic`. The next run resumes after that step.
  void record_failure(Diagnostic diagnostic);
  /// Throws `Error` with the diagnostics that `finish` collected, if there are any.
  void throw_errors() const;

  [[nodiscard]] const std::string& get_account() const { return account_; }
  [[nodiscard]] const DataEncoding& get_encoding() const { return encoding_; }

 private:
  struct State {
    const DataValue* value = nullptr;
    bool has_sizes = false;
    bool has_shape = false;  ///< It matches its declared sizes.
    bool is_usable = false;  ///< It is in the storage, where later sizes and bounds may read it.
    Diagnostics errors;
    Diagnostics failures;  ///< From compiled checks, with spans in the program.
  };

  [[nodiscard]] bool can_evaluate(const ast::Expr& expr) const;
  void check_rank(std::size_t field);
  [[nodiscard]] bool is_deduction_blocked(const DeclaredInput& size) const;
  [[nodiscard]] Hint get_missing_input_hint(const DeclaredInput& input) const;
  [[nodiscard]] Hint get_invalid_input_hint(std::size_t field) const;
  void collect_diagnostics(std::size_t field);

  const lower::Storage& storage_;
  std::vector<DeclaredInput> inputs_;
  Data data_;
  DeducedSizes deduced_;
  DataEncoding encoding_;
  std::vector<State> states_;
  std::set<std::pair<lower::DataStep, std::size_t>> started_steps_;
  std::optional<std::size_t> current_field_;
  Diagnostics diagnostics_;
  std::string account_;
};

}  // namespace ppc::model
