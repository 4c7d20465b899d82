#include "compiler/frontend/type_names.h"

#include <algorithm>

namespace ppc::frontend {
namespace {

using ast::Base;
using ast::Constraint;

constexpr TypeName kTypeNames[] = {
    {"int", Base::Int, Constraint::None, 0, 0},
    {"real", Base::Real, Constraint::None, 0, 0},
    {"vector", Base::Vector, Constraint::None, 1, 1},
    {"row_vector", Base::RowVector, Constraint::None, 1, 1},
    {"matrix", Base::Matrix, Constraint::None, 2, 2},
    {"simplex", Base::Vector, Constraint::Simplex, 1, 1},
    {"unit_vector", Base::Vector, Constraint::UnitVector, 1, 1},
    {"sum_to_zero_vector", Base::Vector, Constraint::SumToZero, 1, 1},
    {"sum_to_zero_matrix", Base::Matrix, Constraint::SumToZero, 2, 2},
    {"ordered", Base::Vector, Constraint::Ordered, 1, 1},
    {"positive_ordered", Base::Vector, Constraint::PositiveOrdered, 1, 1},
    {"cholesky_factor_corr", Base::Matrix, Constraint::CholeskyFactorCorr, 1, 1},
    {"cholesky_factor_cov", Base::Matrix, Constraint::CholeskyFactorCov, 1, 2},
    {"corr_matrix", Base::Matrix, Constraint::CorrMatrix, 1, 1},
    {"cov_matrix", Base::Matrix, Constraint::CovMatrix, 1, 1},
    {"column_stochastic_matrix", Base::Matrix, Constraint::StochasticColumn, 2, 2},
    {"row_stochastic_matrix", Base::Matrix, Constraint::StochasticRow, 2, 2},
};

}  // namespace

const TypeName* find_type_name(std::string_view word) {
  const TypeName* found = std::ranges::find(kTypeNames, word, &TypeName::word);
  return found == std::end(kTypeNames) ? nullptr : found;
}

std::vector<std::string_view> get_type_keywords() {
  std::vector<std::string_view> words;
  for (const TypeName& type : kTypeNames) words.push_back(type.word);
  return words;
}

}  // namespace ppc::frontend
