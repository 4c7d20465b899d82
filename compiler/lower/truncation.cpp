// The numerical criteria and the quadrature rule are in stdlib/distributions/truncation.stan.
#include "compiler/lower/truncation.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "compiler/lower/expressions.h"
#include "compiler/lower/indexing.h"

namespace ppc::lower {
namespace {

/// Calls the library function `name`, whose arguments and result are scalars.
Operand call_scalar_function(const Context& context, const std::string& name, Arguments arguments) {
  const auto get_type = [](const Operand& argument) {
    return ast::Type{argument.leaves[0].type == ir::Type::Int ? ast::Base::Int : ast::Base::Real};
  };
  const std::vector types(std::from_range, std::views::transform(arguments, get_type));
  const bool is_data = std::ranges::all_of(arguments, &Operand::is_data);
  return {call_library(context, name, types, std::move(arguments)), is_data};
}

ir::Value get_value(const Operand& operand) { return operand.leaves[0].value; }

/// Emits the log of the mass of one distribution between the bounds of a truncation.
class MassEmitter {
 public:
  /// `arguments` are those of the distribution function for one element; the first is ignored.
  MassEmitter(const Context& context, const ast::Tilde& tilde, Arguments arguments)
      : context_(context),
        b_(context.b),
        tilde_(tilde),
        density_(*std::get<ast::Call>(tilde.density->node).function),
        arguments_(std::move(arguments)) {}

  Operand emit(Operand lower, const Operand& upper) const {
    if (!tilde_.lower) return evaluate_at(*tilde_.lcdf, upper);
    // From here on the interval excludes `lower`.
    if (density_.arguments[0]->type.base == ast::Base::Int)
      lower.leaves = {arithmetic(context_, ast::BinaryOp::Subtract, lower.leaves[0], scalar(b_.integer(1)))};
    if (!tilde_.upper) return evaluate_at(*tilde_.lccdf, lower);

    const Operand upper_lcdf = evaluate_at(*tilde_.lcdf, upper);
    const Operand lower_lcdf = evaluate_at(*tilde_.lcdf, lower);
    const Operand is_library_cdf{{scalar(b_.integer(tilde_.lcdf->in_library ? 1 : 0))}, true};
    return emit_choice(
        call("is_cdf_difference_inaccurate", {upper_lcdf, lower_lcdf, is_library_cdf}),
        [&] { return emit_refined_mass(lower, upper, lower_lcdf, upper_lcdf); },
        [&] { return call("log_diff_exp", {upper_lcdf, lower_lcdf}); });
  }

 private:
  using Emit = std::function<Operand()>;

  [[nodiscard]] Operand call(const std::string& name, Arguments arguments) const {
    return call_scalar_function(context_, name, std::move(arguments));
  }

  [[nodiscard]] Operand evaluate_at(const ast::Function& function, const Operand& variate) const {
    Arguments arguments = arguments_;
    arguments[0] = variate;
    const bool is_data = std::ranges::all_of(arguments, &Operand::is_data);
    return {call_function(context_, function, std::move(arguments)), is_data};
  }

  /// Evaluates `then` if the int `condition` is nonzero, and otherwise `otherwise`.
  Operand emit_choice(const Operand& condition, const Emit& then, const Emit& otherwise) const {
    if (const auto constant = ir::get_constant_int(get_value(condition)))
      return *constant != 0 ? then() : otherwise();
    const ir::Value result = b_.cell(b_.real(0));
    b_.branch(
        b_.ne(get_value(condition), b_.integer(0)), [&] { b_.set(result, get_value(then())); },
        [&] { b_.set(result, get_value(otherwise())); });
    return {{scalar(b_.get(result))}};
  }

  /// Subtracts complementary cdfs in the upper tail, and integrates the density over a narrow interval.
  [[nodiscard]] Operand emit_refined_mass(const Operand& lower, const Operand& upper,
                                          const Operand& lower_lcdf, const Operand& upper_lcdf) const {
    const Operand is_upper_tail = call("is_upper_tail", {lower_lcdf});
    const Operand minuend = emit_choice(
        is_upper_tail, [&] { return evaluate_at(*tilde_.lccdf, lower); }, [&] { return upper_lcdf; });
    const Operand subtrahend = emit_choice(
        is_upper_tail, [&] { return evaluate_at(*tilde_.lccdf, upper); }, [&] { return lower_lcdf; });
    const auto emit_difference = [&] { return call("log_diff_exp", {minuend, subtrahend}); };

    const auto get_type = [](const auto& argument) { return argument->type; };
    if (!std::ranges::equal(density_.arguments, tilde_.lcdf->arguments, {}, get_type, get_type))
      return emit_difference();
    return emit_choice(
        call("is_narrow_interval", {minuend, subtrahend}),
        [&] { return call("select_interval_mass", {emit_quadrature(lower, upper), minuend, subtrahend}); },
        emit_difference);
  }

  /// Returns the log of the integral of the density, or of the sum of the masses, over (lower, upper].
  [[nodiscard]] Operand emit_quadrature(const Operand& lower, const Operand& upper) const {
    const ir::Value log_sum = b_.cell(b_.real(-std::numeric_limits<double>::infinity()));
    const ir::Value node_count = get_value(call("count_interval_nodes", {lower, upper}));
    b_.loop(b_.apply(ir::Op::Max, {node_count, b_.integer(0)}), [&](ir::Value index) {
      const Operand node = call("get_interval_node", {lower, upper, {{scalar(index)}}});
      const Operand previous{{scalar(b_.get(log_sum))}};
      b_.set(log_sum, get_value(call("log_sum_exp", {previous, evaluate_at(density_, node)})));
    });
    return {{scalar(b_.add(b_.get(log_sum), get_value(call("log_interval_weight", {lower, upper}))))}};
  }

  const Context& context_;
  Emitter& b_;
  const ast::Tilde& tilde_;
  const ast::Function& density_;
  Arguments arguments_;
};

void check_truncation_bound(const Context& context, const std::string& check, const Operand& y,
                            const Operand& bound) {
  const bool are_ints = y.leaves[0].type == ir::Type::Int && bound.leaves[0].type == ir::Type::Int;
  const ast::Type type{are_ints ? ast::Base::Int : ast::Base::Real};
  call_library(context, check, {type, type}, {y, bound});
}

}  // namespace

void lower_truncation(Frame& frame, const Context& context, const ast::Tilde& tilde, Arguments arguments) {
  Emitter& b = context.b;
  const Operand lower = tilde.lower ? evaluate_operand(frame, *tilde.lower) : Operand{};
  const Operand upper = tilde.upper ? evaluate_operand(frame, *tilde.upper) : Operand{};
  const Tensor variate = arguments[0].leaves[0];
  for_each_index(b, variate, [&](const Indices& at) {
    const Operand y{{load_element(b, variate, at)}};
    if (tilde.lower) check_truncation_bound(context, "check_greater_or_equal", y, lower);
    if (tilde.upper) check_truncation_bound(context, "check_less_or_equal", y, upper);
  });

  // One term serves all elements, unless the parameters differ between them.
  const ast::Function& cdf = tilde.upper ? *tilde.lcdf : *tilde.lccdf;
  arguments[0] = tilde.upper ? upper : lower;
  const bool is_shared = find_broadcast_argument(cdf, arguments) == nullptr;
  const ir::Value weight = is_shared ? product(b, variate.shape) : b.integer(1);
  b.branch(b.lt(b.integer(0), weight), [&] {
    for_each_element(context, cdf, std::move(arguments), [&](Arguments scalars, const Indices&) {
      const Operand log_mass = MassEmitter(context, tilde, std::move(scalars)).emit(lower, upper);
      b.add_to(b.target, b.integer(0), b.neg(b.mul(get_value(log_mass), b.to_real(weight))));
    });
  });
}

}  // namespace ppc::lower
