#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/ir.h"

namespace ppc {

/// A load of data whose index depends on the loop index. Within inner loops it reads several columns of a
/// table.
struct RowLoad {
  enum class Role {
    Branch,  ///< It affects control flow.
    Key,     ///< The body has some other non-polynomial use of it.
    Polynomial,
  };

  ir::Inst* load = nullptr;
  std::int64_t row_stride = 0;
  std::vector<ir::Inst*> inner_loops;
  std::vector<std::int64_t>
      offsets;  ///< The offset of each column in row 0, with the first inner loop varying fastest.
  Role role = Role::Polynomial;
};

struct RowColumns {
  std::vector<RowLoad> loads;
  int degree = 0;  ///< The degree of the summand in the polynomial columns, at most 2.
};

/// Returns nothing if the loop's body uses its index other than to read bound data.
[[nodiscard]] std::optional<RowColumns> find_row_columns(ir::Inst* loop);

}  // namespace ppc
