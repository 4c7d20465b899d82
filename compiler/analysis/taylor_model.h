// Arithmetic on second-order Taylor expansions in the latent variables, whose coefficients are exact
// functions of the scale parameters.
#pragma once
#include <boost/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <exception>
#include <limits>

#include "compiler/analysis/expression_graph.h"

namespace ppc::analysis {

/// The density has a construct that the analysis cannot follow, or exceeds its work limit.
struct AnalysisFailure : std::exception {};

/// The index of a latent coordinate or, from the dimension on, of a state of a recurrence.
using Variable = std::uint32_t;
/// The variable of a constant term. It sorts last.
inline constexpr Variable kNoVariable = std::numeric_limits<Variable>::max();

/// `coefficient` × `factor` × `variable`.
struct Term {
  Variable variable = kNoVariable;
  Node factor = kOne;
  double coefficient = 0;

  bool operator==(const Term&) const = default;
};

using Terms = std::vector<Term>;

/// Sorts the terms, merges those that differ only in their coefficients, and drops those that cancel.
void normalize_terms(Terms& terms);

struct Form;
using FormPointer = boost::intrusive_ptr<Form>;

/// `weight` × `factor` × (the terms of `base` − its value)² / 2.
struct Square {
  FormPointer base;
  Node factor = kOne;
  double weight = 0;
};

/// A sum of terms and squares.
struct Form : boost::intrusive_ref_counter<Form, boost::thread_unsafe_counter> {
  Terms terms;
  std::vector<Square> squares;
  double value = 0;  ///< At the point of expansion.
  bool has_latents = false;
  bool is_affine = true;      ///< It is exact, and has no squares.
  std::uint64_t lineage = 0;  ///< The union of the lineages of its operands. The caller assigns the bits.
};

/// `shift` + `slope` × `base` + `curvature` × (`base` − its value)² / 2, or a constant if `base` is null.
/// Functions of one form share it as their base, so their derivatives are exact.
struct TaylorModel {
  double value = 0;  ///< At the point of expansion.
  double shift = 0;
  double slope = 1;
  double curvature = 0;
  bool is_affine = true;  ///< In `base`.
  FormPointer base{};

  [[nodiscard]] bool has_latents() const { return base && base->has_latents; }
};

/// Applies the chain rule for a function with `value` and `derivatives` at `a`, which must have latents.
[[nodiscard]] TaylorModel compose_function(const TaylorModel& a, double value, UnaryDerivatives derivatives);

/// Products of different latent forms are linearized, as in the Gauss-Newton method. A nonlinear function of
/// latents treats scale parameters outside its argument as constants.
class TaylorAlgebra {
 public:
  explicit TaylorAlgebra(ExpressionGraph& graph) : graph_(graph) {}

  [[nodiscard]] static TaylorModel create_term(const Term& term, double value);

  TaylorModel add(TaylorModel a, const TaylorModel& b);
  TaylorModel multiply(const TaylorModel& a, const TaylorModel& b);
  TaylorModel divide(const TaylorModel& a, const TaylorModel& b);
  [[nodiscard]] static TaylorModel scale(TaylorModel a, double factor);
  /// Applies a unary Real operation.
  TaylorModel apply_unary(ir::Op op, const TaylorModel& a);
  /// Evaluates `Op::Derived`.
  TaylorModel apply_derived(std::span<const TaylorModel* const> operands);
  /// Applies an operation whose `value` is known, and which has no derivative in the latents. The result is a
  /// constant unless the operands depend on scale parameters alone.
  TaylorModel apply_opaque(Expression expression, std::span<const TaylorModel* const> operands, double value);

  /// Returns a new form that equals `a`.
  FormPointer create_form(const TaylorModel& a);

  /// The number of terms copied so far.
  std::int64_t work = 0;
  /// Whether every result so far is at most quadratic in the latents, and so is exact.
  bool is_exact = true;

 private:
  /// Adds `coefficient` × `factor` × `a` to the terms and squares of `form`.
  void append(Form& form, const TaylorModel& a, double coefficient = 1, Node factor = kOne);
  /// `a` must have no latents.
  Term reduce_to_term(const TaylorModel& a);
  Node reduce_to_node(const TaylorModel& a);
  TaylorModel multiply_latents(const TaylorModel& a, const TaylorModel& b);
  /// Returns the ratio of the derivatives of `a` and `b` in a latent variable of `b`.
  [[nodiscard]] double compute_slope_ratio(const TaylorModel& a, const TaylorModel& b) const;

  ExpressionGraph& graph_;
};

}  // namespace ppc::analysis
