#include "stdlib/kernels/solvers/rows_vector.h"

#include <algorithm>
#include <cmath>

#include "stdlib/kernels/solvers/lines.h"
#include "support/x86.h"

namespace ppc::solvers {
namespace {

using Lanes = x86::BaselineLanes;

struct Vector {
  Rows rows;
  abi::Arena* arena = nullptr;
  _generic_N_Vector handle;
};

std::span<double> get_elements(N_Vector x) {
  return {get_rows(x).data, static_cast<std::size_t>(get_rows(x).size())};
}

/// For the operations that run only when a solve starts.
void transform(N_Vector z, const auto& operation, auto... operands) {
  for (std::size_t i = 0; i < get_elements(z).size(); ++i)
    get_elements(z)[i] = operation(get_elements(operands)[i]...);
}

void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
  const Lanes* xs = get_lines<Lanes>(get_rows(x));
  const Lanes* ys = get_lines<Lanes>(get_rows(y));
  Lanes* zs = get_lines<Lanes>(get_rows(z));
  for (std::int64_t i = 0, count = get_line_count(get_rows(z)); i < count; ++i) zs[i] = a * xs[i] + b * ys[i];
}

void scale(double a, N_Vector x, N_Vector z) {
  const Lanes* xs = get_lines<Lanes>(get_rows(x));
  Lanes* zs = get_lines<Lanes>(get_rows(z));
  for (std::int64_t i = 0, count = get_line_count(get_rows(z)); i < count; ++i) zs[i] = a * xs[i];
}

void fill(double value, N_Vector z) {
  std::fill_n(get_rows(z).data, get_line_count(get_rows(z)) * kDoublesPerLine, value);
}

int scale_add_multi(int count, double* factors, N_Vector x, N_Vector* ys, N_Vector* zs) {
  for (int k = 0; k < count; ++k) linear_sum(factors[k], x, 1, ys[k], zs[k]);
  return 0;
}

/// Returns NaN if any column has one, which fails the step.
double compute_weighted_norm(N_Vector x, N_Vector weights) {
  const Rows& rows = get_rows(x);
  const double* scales = get_rows(weights).data;
  double max_squares = 0;
  double total = 0;
  for (std::int64_t column = 0; column < rows.width; ++column) {
    double squares = 0;
    for (std::int64_t i = column; i < rows.size(); i += rows.width) {
      const double scaled = rows.data[i] * scales[i];
      squares += scaled * scaled;
    }
    max_squares = std::max(max_squares, squares);
    total += squares;
  }
  return std::isnan(total) ? total : std::sqrt(max_squares / static_cast<double>(rows.count));
}

N_Vector wrap_rows(const Rows& rows, abi::Arena& arena, N_Vector_Ops operations, SUNContext context) {
  Vector& vector = *new (allocate<Vector>(arena, 1).data()) Vector{rows, &arena};
  vector.handle.content = &vector;
  vector.handle.ops = operations;
  vector.handle.sunctx = context;
  return &vector.handle;
}

N_Vector clone_vector(N_Vector prototype) {
  const Vector& original = *static_cast<const Vector*>(prototype->content);
  abi::Arena& arena = *original.arena;
  return wrap_rows(allocate_rows(arena, original.rows.count, original.rows.width), arena, prototype->ops,
                   prototype->sunctx);
}

_generic_N_Vector_Ops make_operations() {
  _generic_N_Vector_Ops ops{};
  ops.nvclone = clone_vector;
  ops.nvdestroy = [](N_Vector) {};
  ops.nvlinearsum = linear_sum;
  ops.nvscale = scale;
  ops.nvconst = fill;
  ops.nvscaleaddmulti = scale_add_multi;
  ops.nvwrmsnorm = compute_weighted_norm;
  ops.nvprod = [](N_Vector x, N_Vector y, N_Vector z) { transform(z, std::multiplies(), x, y); };
  ops.nvdiv = [](N_Vector x, N_Vector y, N_Vector z) { transform(z, std::divides(), x, y); };
  ops.nvabs = [](N_Vector x, N_Vector z) { transform(z, [](double a) { return std::abs(a); }, x); };
  ops.nvinv = [](N_Vector x, N_Vector z) { transform(z, [](double a) { return 1 / a; }, x); };
  ops.nvaddconst = [](N_Vector x, double b, N_Vector z) { transform(z, [b](double a) { return a + b; }, x); };
  ops.nvmin = [](N_Vector x) { return std::ranges::min(get_elements(x)); };
  ops.nvmaxnorm = [](N_Vector x) {
    return std::abs(std::ranges::max(get_elements(x), {}, [](double a) { return std::abs(a); }));
  };
  return ops;
}

}  // namespace

N_Vector make_vector(const Rows& rows, abi::Arena& arena, SUNContext context) {
  static _generic_N_Vector_Ops operations = make_operations();
  // SUNDIALS does not check a clone for null, so the arena reserves their memory in advance.
  static_assert(sizeof(Vector) <= abi::kAlignment);
  const abi::Arena::Mark mark = arena.mark();
  (void)allocate<double>(arena, (kMaxCloneCount + 1) * (get_line_count(rows) + 1) * kDoublesPerLine);
  arena.release(mark);
  return wrap_rows(rows, arena, &operations, context);
}

}  // namespace ppc::solvers
