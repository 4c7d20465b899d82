#include "compiler/passes/collapse_rows.h"

#include <bit>

#include "compiler/ir/effects.h"
#include "compiler/passes/rows/moment_rows.h"
#include "compiler/passes/rows/row_table.h"

namespace ppc {
namespace {

using namespace ir;
using Role = RowLoad::Role;

constexpr std::int64_t kMinRowCount = 16;
/// Weights have a cost, so the loop must shrink to at most this fraction of its rows.
constexpr double kMaxRowFraction = 0.7;
/// The maximum number of elements to copy for sorting alone, when no rows merge.
constexpr std::size_t kMaxElementsToSort = 1 << 22;
constexpr double kMaxFactoringWork = 2e9;
/// Each run ends with a partial vector and with horizontal sums.
constexpr std::size_t kMinMeanRunLength = 40;

std::vector<NewRow> merge_rows(const RowColumns& columns, std::int64_t rows) {
  const RowTable values(columns, Role::Polynomial, Role::Polynomial);
  const auto limit = static_cast<std::size_t>(kMaxRowFraction * static_cast<double>(rows));
  if (static_cast<double>(rows * values.width() * values.width()) > kMaxFactoringWork) return {};
  std::vector<NewRow> merged;
  for (const auto& group :
       RowTable(columns, Role::Branch, Role::Key).group_rows(rows, limit, std::identity())) {
    const auto read = [&](std::size_t n, double* row) {
      for (std::size_t k = 0; k < values.width(); ++k) row[k] = std::bit_cast<double>(values.at(group[n], k));
    };
    auto moments = compute_moment_rows(group.size(), values.width(), columns.degree, read);
    if (moments.empty()) {
      if (merged.size() + group.size() > limit) return {};
      for (std::size_t n = 0; n < group.size(); ++n) read(n, moments.emplace_back(values.width()).data());
    }
    const double weight = static_cast<double>(group.size()) / static_cast<double>(moments.size());
    for (std::size_t k = 0; k < moments.size(); ++k)
      merged.push_back({group[0], weight, k, std::move(moments[k])});
    if (merged.size() > limit) return {};
  }
  return merged;
}

/// Returns the Int columns that are constant over long runs once the rows are sorted by them: branch
/// conditions first, and then those with the fewest values.
std::vector<const RowLoad*> choose_run_invariant_loads(const RowColumns& columns,
                                                       const std::vector<NewRow>& rows, RowTable& keys) {
  std::vector<const RowLoad*> candidates;
  for (const RowLoad& load : columns.loads) {
    if (load.load->type == Type::Int && load.inner_loops.empty()) candidates.push_back(&load);
  }
  std::ranges::sort(candidates, {}, [](const RowLoad* c) {
    return std::tuple(c->role, c->load->range.hi - c->load->range.lo, c);
  });
  std::erase_if(candidates, [&](const RowLoad* candidate) {
    RowTable wider = keys;
    wider.add(*candidate);
    const auto source = [&](std::int64_t n) { return rows[n].source; };
    if (wider.group_rows(std::ssize(rows), rows.size() / kMinMeanRunLength, source).empty()) return true;
    keys = std::move(wider);
    return false;
  });
  return candidates;
}

Inst* collapse(Module& module, Inst* loop) {
  const std::int64_t count = loop->operand(0)->integer;
  if (count < kMinRowCount || !only_adds_to(Effects(loop), module.entry().get_param(ParamRole::LogDensity)))
    return loop;
  const std::optional<RowColumns> columns = find_row_columns(loop);
  // Without data to bound its count, listing the rows could take any amount of memory.
  if (!columns || (columns->loads.empty() && std::cmp_greater(count, kMaxElementsToSort))) return loop;

  std::vector<NewRow> rows = merge_rows(*columns, count);
  const bool has_shrunk = !rows.empty();
  if (!has_shrunk) {
    const bool has_ints = std::ranges::any_of(
        columns->loads, [](const RowLoad& c) { return c.load->type == Type::Int || c.role == Role::Branch; });
    const std::size_t width =
        RowTable(*columns, Role::Branch, Role::Polynomial).width() + sizeof(NewRow) / sizeof(double);
    if (!has_ints || count * width > kMaxElementsToSort) return loop;
    for (std::int64_t row = 0; row < count; ++row) rows.push_back({.source = row});
  }
  RowTable order;
  const std::vector<const RowLoad*> shared = choose_run_invariant_loads(*columns, rows, order);
  for (const RowLoad& load : columns->loads) {
    if (load.role == Role::Branch) order.add(load);
  }
  if (!has_shrunk && order.width() == 0) return loop;

  // Rows with equal keys are interleaved with others, so that their additions to one adjoint do not form a
  // dependency chain.
  std::ranges::sort(rows, [&](const NewRow& a, const NewRow& b) {
    const std::strong_ordering first = order.compare(a.source, b.source);
    return std::is_neq(first) ? std::is_lt(first)
                              : std::tie(a.index_in_group, a.source) < std::tie(b.index_in_group, b.source);
  });
  return rewrite_loop_over_rows(module, loop, *columns, rows, shared);
}

}  // namespace

void collapse_rows(Module& density) {
  Function& function = density.entry();
  if (!is_only_added_to(function, function.get_param(ParamRole::LogDensity))) return;
  for (Inst*& inst : function.body) {
    if (inst->op == Op::For && inst->operand(0)->is_constant()) inst = collapse(density, inst);
  }
}

}  // namespace ppc
