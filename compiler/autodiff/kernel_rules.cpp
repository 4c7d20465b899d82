#include "compiler/autodiff/kernel_rules.h"

namespace ppc {
namespace {

using namespace ir;
using Algebra = abi::Kernel::Algebra;

constexpr std::size_t kSlotsPerMatrix = 3;

/// A matrix operand, perhaps to be read transposed.
struct Matrix {
  Value buffer, rows, cols, transposed;
};

class KernelRule {
 public:
  KernelRule(Builder& builder, const Inst& call, const PrimalLookup& primal, const ShadowLookup& shadow)
      : b_(builder), call_(call), primal_(primal), shadow_(shadow) {}

  [[nodiscard]] bool is_active(std::size_t matrix) const { return shadow_(buffer(matrix)) != nullptr; }
  Matrix primal(std::size_t matrix) { return make_matrix(matrix, primal_(buffer(matrix))); }
  Matrix shadow(std::size_t matrix) { return make_matrix(matrix, shadow_(buffer(matrix))); }

  Matrix transpose(Matrix m) {
    m.transposed = b_.select(is_untransposed(m), b_.integer(1), b_.integer(0));
    return m;
  }

  /// op(c) += op(x) * op(y)
  void multiply_add(const Matrix& c, const Matrix& x, const Matrix& y) {
    const auto emit = [&](const Matrix& p, const Matrix& q) {
      b_.copy(call_, {c.buffer, c.rows, c.cols, p.buffer, p.rows, p.cols, q.buffer, q.rows, q.cols,
                      p.transposed, q.transposed});
    };
    b_.branch(is_untransposed(c), [&] { emit(x, y); }, [&] { emit(transpose(y), transpose(x)); });
  }

  /// x = f(x), for the linear map that l defines, or for its transpose
  void apply_linear_map(const Matrix& x, const Matrix& l) {
    b_.copy(call_, {x.buffer, x.rows, x.cols, l.buffer, l.rows, l.cols, l.transposed});
  }

 private:
  [[nodiscard]] Value buffer(std::size_t matrix) const { return call_.operand(matrix * kSlotsPerMatrix); }
  Value is_untransposed(const Matrix& m) { return b_.eq(m.transposed, b_.integer(0)); }

  Matrix make_matrix(std::size_t matrix, Value contents) {
    const auto scalar = [&](std::size_t slot) { return primal_(call_.operand(slot)); };
    const std::size_t count = call_.kernel->algebra == Algebra::MultiplyAdd ? 3 : 2;
    const std::size_t first = matrix * kSlotsPerMatrix;
    return {contents, scalar(first + 1), scalar(first + 2),
            matrix == 0 ? b_.integer(0) : scalar(count * kSlotsPerMatrix + matrix - 1)};
  }

  Builder& b_;
  const Inst& call_;
  const PrimalLookup& primal_;
  const ShadowLookup& shadow_;
};

}  // namespace

bool kernel_has_partial(const Inst& call, std::size_t k) {
  return call.kernel->algebra == Algebra::MultiplyAdd ||
         (call.kernel->algebra == Algebra::LinearMap && k == 0);
}

void emit_kernel_tangent(Builder& builder, const Inst& call, const PrimalLookup& primal,
                         const ShadowLookup& tangent) {
  KernelRule rule(builder, call, primal, tangent);
  if (call.kernel->algebra == Algebra::LinearMap)
    return rule.apply_linear_map(rule.shadow(0), rule.primal(1));
  if (rule.is_active(1)) rule.multiply_add(rule.shadow(0), rule.shadow(1), rule.primal(2));
  if (rule.is_active(2)) rule.multiply_add(rule.shadow(0), rule.primal(1), rule.shadow(2));
}

void emit_kernel_adjoint(Builder& builder, const Inst& call, const PrimalLookup& primal,
                         const ShadowLookup& adjoint) {
  KernelRule rule(builder, call, primal, adjoint);
  if (call.kernel->algebra == Algebra::LinearMap)
    return rule.apply_linear_map(rule.shadow(0), rule.transpose(rule.primal(1)));
  if (rule.is_active(1)) rule.multiply_add(rule.shadow(1), rule.shadow(0), rule.transpose(rule.primal(2)));
  if (rule.is_active(2)) rule.multiply_add(rule.shadow(2), rule.transpose(rule.primal(1)), rule.shadow(0));
}

}  // namespace ppc
