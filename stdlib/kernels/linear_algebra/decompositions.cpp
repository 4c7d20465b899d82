// The kernels behind stdlib/matrix/lu.stan, qr.stan and spectral.stan. They use the algorithms that Stan
// uses, so that eigenvectors and singular vectors have the same signs. Like dense.cpp, this is compiled once
// for each instruction set, and PPC_DECOMPOSITIONS names that build's table.
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "stdlib/kernels/linear_algebra/arguments.h"

/// The symmetric eigensolver spends its time waiting for one rotation after another. This is Eigen's
/// rotation, with one division fewer in that chain, and no branch on which argument is larger.
template <>
// NOLINTNEXTLINE(readability-identifier-naming): the name is Eigen's.
inline void Eigen::JacobiRotation<double>::makeGivens(const double& p, const double& q, double* r) {
  const double squared = p * p + q * q;
  const double length = std::isnormal(squared) ? std::sqrt(squared) : std::hypot(p, q);
  *this = length == 0 ? JacobiRotation(1, 0) : JacobiRotation(p / length, -q / length);
  if (r != nullptr) *r = length;
}

namespace ppc::linear_algebra {
namespace {

using abi::Slot;
using Eigen::Index;
using Eigen::MatrixXd;

Eigen::Map<MatrixXd> map(View view) { return {view.data, view.rows, view.cols}; }
Eigen::Map<Eigen::VectorXd> map(std::span<double> span) { return {span.data(), std::ssize(span)}; }

void fill_with_nan(auto&... results) { (results.fill(std::numeric_limits<double>::quiet_NaN()), ...); }

void factor_lu(Slot* slots) {
  Arguments arguments(slots);
  auto a = map(arguments.matrix());
  auto u_transposed = map(arguments.matrix());
  const std::span<std::int64_t> order = arguments.integers();
  slots[0].integer = 1;
  if (a.size() == 0) return;
  const Eigen::PartialPivLU<MatrixXd> lu(a);
  a = lu.matrixLU().triangularView<Eigen::UnitLower>();
  u_transposed = lu.matrixLU().transpose().triangularView<Eigen::Lower>();
  for (Index row = 0; row < a.rows(); ++row) order[lu.permutationP().indices()[row]] = row + 1;
  slots[0].integer = lu.permutationP().determinant();
}

void factor_qr(Slot* slots) {
  Arguments arguments(slots);
  auto q = map(arguments.matrix());
  auto r = map(arguments.matrix());
  auto signs = map(arguments.reals());
  const MatrixXd a = map(arguments.matrix());
  q.setIdentity();
  if (a.size() == 0) return;
  const Eigen::HouseholderQR<MatrixXd> qr(a);
  MatrixXd basis = q;
  qr.householderQ().applyThisOnTheLeft(basis);
  q = basis;
  r = qr.matrixQR().topRows(r.rows()).triangularView<Eigen::Upper>();
  for (Index k = 0; k < signs.size(); ++k) {
    signs[k] = r(k, k) < 0 ? -1 : 1;
    q.col(k) *= signs[k];
    r.row(k).tail(r.cols() - k) *= signs[k];
  }
}

/// Models ask for the eigenvectors and the eigenvalues in separate calls, so each thread keeps its last
/// answer, with the matrix that it belongs to, unless the two would take more than 16 MB.
void factor_eigen(Slot* slots) {
  constexpr Index kMaxCachedRows = 1024;
  struct Answer {
    explicit Answer(const Eigen::Map<MatrixXd>& a) : matrix(a), solver(matrix) {}
    MatrixXd matrix;
    Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  };
  thread_local std::optional<Answer> last;
  Arguments arguments(slots);
  auto vectors = map(arguments.matrix());
  auto values = map(arguments.reals());
  const auto a = map(arguments.matrix());
  if (a.size() == 0) return;
  if (!last || a.size() != last->matrix.size() ||
      std::memcmp(a.data(), last->matrix.data(), a.size() * sizeof(double)) != 0) {
    last.emplace(a);
  }
  vectors = last->solver.eigenvectors();
  values = last->solver.eigenvalues();
  if (last->solver.info() != Eigen::Success) fill_with_nan(vectors, values);
  if (a.rows() > kMaxCachedRows) last.reset();
}

void factor_svd(Slot* slots) {
  Arguments arguments(slots);
  auto u = map(arguments.matrix());
  auto values = map(arguments.reals());
  auto v = map(arguments.matrix());
  const MatrixXd a = map(arguments.matrix());
  if (a.size() == 0 || !a.allFinite()) return fill_with_nan(u, values, v);
  const Eigen::JacobiSVD<MatrixXd> svd(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
  u = svd.matrixU();
  values = svd.singularValues();
  v = svd.matrixV();
}

}  // namespace

extern const Decompositions PPC_DECOMPOSITIONS{factor_lu, factor_qr, factor_eigen, factor_svd};

}  // namespace ppc::linear_algebra
