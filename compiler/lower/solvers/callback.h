// A solver's callback, as functions of the module that work on the rows of stdlib/kernels/solvers/solve.h.
#pragma once
#include "compiler/lower/calls.h"

namespace ppc::lower {

class Callback {
 public:
  /// The arguments that the solver passes before the user's additional ones.
  enum class Signature { TimeAndState, State, PointAndComplement };

  struct Form {
    ir::Value function = nullptr;
    ir::Value width = nullptr;  ///< The width of its rows.
  };

  /// Packs the real arguments that need derivatives into one buffer, and captures the others.
  Callback(const Context& context, const ast::Function& function, Signature signature, ir::Value states,
           Arguments arguments);

  // Each adds a function to the module.
  [[nodiscard]] Form values();
  [[nodiscard]] Form by_state();
  /// The directions are the initial state, if it varies, and then the parameters.
  [[nodiscard]] Form coupled(bool start_varies);

  [[nodiscard]] const Tensor& parameters() const { return parameters_; }
  /// The values that every form takes after the solver's own arguments.
  [[nodiscard]] const std::vector<ir::Value>& captures() const { return captures_; }
  [[nodiscard]] bool may_print() const { return may_print_; }

 private:
  struct Directions {
    bool state = false;
    bool parameters = false;
  };

  void pack_parameters();
  void capture(ir::Value value);
  /// Maps a value of the caller to the corresponding value in the callback.
  [[nodiscard]] ir::Value map_to_callback(Emitter& b, ir::Value value) const;
  [[nodiscard]] Tensor map_to_callback(Emitter& b, const Tensor& tensor) const;

  [[nodiscard]] int add_function();
  [[nodiscard]] int lower_body(int derivative_order, bool parameters_vary);
  [[nodiscard]] Form with_tangents(Directions directions);
  void emit_rows(Emitter& b, const ir::Function& tangent, Directions directions, ir::Value width) const;

  Context context_;
  const ast::Function& function_;
  Signature signature_;
  ir::Value states_;
  Arguments arguments_;  ///< Each leaf is a scalar or a strided view.
  Tensor parameters_;
  std::vector<ir::Value> captures_;
  bool may_print_ = false;
};

}  // namespace ppc::lower
