#include "compiler/passes/rows/row_table.h"

#include <bit>
#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "compiler/ir/builder.h"
#include "compiler/ir/table.h"
#include "compiler/ir/walk.h"

namespace ppc {
namespace {

using namespace ir;

/// Grouping stops if almost all of this many first rows are distinct.
constexpr std::int64_t kSampleRows = 1 << 17;
/// Longer runs are split, so that threads can share them.
constexpr std::int64_t kMaxRunLength = 2048;

/// Returns the first row of each run, followed by the row count.
std::vector<std::int64_t> find_runs(const std::vector<NewRow>& rows,
                                    const std::vector<const RowLoad*>& shared) {
  RowTable keys;
  for (const RowLoad* load : shared) keys.add(*load);
  std::vector<std::int64_t> starts{0};
  for (std::int64_t k = 1; k < std::ssize(rows) && !shared.empty(); ++k) {
    if (k - starts.back() == kMaxRunLength || std::is_neq(keys.compare(rows[k - 1].source, rows[k].source)))
      starts.push_back(k);
  }
  starts.push_back(std::ssize(rows));
  return starts;
}

/// Gives each load its new data: an element per run if it is shared, else a column per row and inner
/// iteration.
void replace_data(Module& module, const RowColumns& columns, const std::vector<NewRow>& rows,
                  const std::vector<const RowLoad*>& shared, const std::vector<std::int64_t>& starts) {
  std::size_t first_moment = 0;
  for (const RowLoad& load : columns.loads) {
    const std::int64_t* old = load.load->operand(0)->array->integers();
    const bool is_shared = std::ranges::contains(shared, &load);
    const bool is_moment = load.role == RowLoad::Role::Polynomial && !rows[0].moments.empty();
    const std::size_t length = is_shared ? starts.size() - 1 : rows.size();
    load.load->operands[0] =
        create_table(module, load.load->type, length * load.offsets.size(), [&](std::size_t k) {
          const NewRow& row = rows[is_shared ? starts[k] : k % length];
          return is_moment ? std::bit_cast<std::int64_t>(row.moments[first_moment + k / length])
                           : old[load.offsets[k / length] + row.source * load.row_stride];
        });
    if (is_moment) first_moment += load.offsets.size();
  }
}

}  // namespace

RowTable::RowTable(const RowColumns& columns, RowLoad::Role first, RowLoad::Role last) {
  for (const RowLoad& load : columns.loads) {
    if (load.role >= first && load.role <= last) add(load);
  }
}

void RowTable::add(const RowLoad& load) {
  for (const std::int64_t offset : load.offsets) {
    columns_.emplace_back(load.load->operand(0)->array->integers() + offset, load.row_stride);
  }
}

std::strong_ordering RowTable::compare(std::int64_t a, std::int64_t b) const {
  std::size_t k = 0;
  while (k < width() && at(a, k) == at(b, k)) ++k;
  return k == width() ? std::strong_ordering::equal : at(a, k) <=> at(b, k);
}

std::vector<std::vector<std::int64_t>> RowTable::group_rows(
    std::int64_t count, std::size_t limit, const std::function<std::int64_t(std::int64_t)>& row) const {
  const auto hash = [&](std::int64_t r) {
    std::size_t seed = 0;
    for (std::size_t k = 0; k < width(); ++k) boost::hash_combine(seed, at(r, k));
    return seed;
  };
  const auto equal = [&](std::int64_t a, std::int64_t b) { return std::is_eq(compare(a, b)); };
  std::unordered_map<std::int64_t, std::size_t, decltype(hash), decltype(equal)> numbers(0, hash, equal);
  std::vector<std::vector<std::int64_t>> groups;
  for (std::int64_t n = 0; n < count; ++n) {
    const auto [entry, is_new] = numbers.try_emplace(row(n), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(row(n));
    if (groups.size() > limit || (n == kSampleRows && std::ssize(groups) > kSampleRows * 99 / 100)) return {};
  }
  return groups;
}

Inst* rewrite_loop_over_rows(Module& module, Inst* loop, const RowColumns& columns,
                             const std::vector<NewRow>& rows, const std::vector<const RowLoad*>& shared) {
  const std::vector<std::int64_t> starts = find_runs(rows, shared);
  replace_data(module, columns, rows, shared, starts);
  Value weights = create_table(module, Type::Real, rows.size(),
                               [&](std::size_t k) { return std::bit_cast<std::int64_t>(rows[k].weight); });

  // With a single run these loads are constants, and `simplify` removes the outer loop.
  Function& function = module.entry();
  const std::size_t run_count = starts.size() - 1;
  Inst* runs =
      function.create(Op::For, Type::Int, {Builder(function).integer(static_cast<std::int64_t>(run_count))});
  Builder outer(function, runs->body);
  Value start =
      outer.load(create_table(module, Type::Int, run_count, [&](std::size_t k) { return starts[k]; }), runs);
  loop->operands[0] = outer.load(
      create_table(module, Type::Int, run_count, [&](std::size_t k) { return starts[k + 1] - starts[k]; }),
      runs);
  loop->range = infer_range(*loop);
  runs->body.push_back(loop);

  InstMap<const RowLoad*> row_loads;
  for (const RowLoad& load : columns.loads) row_loads[load.load] = &load;
  rebuild_blocks(loop->body, [&](Inst* inst, Block& block) {
    Builder b(function, block);
    if (const RowLoad* load = row_loads(inst)) {
      inst->operands[1] = std::ranges::contains(shared, load) ? runs : b.add(start, loop);
      std::int64_t stride = std::ssize(rows);
      for (Inst* inner : load->inner_loops) {
        inst->operands[1] = b.add(inst->operand(1), b.mul(inner, b.integer(stride)));
        stride *= static_cast<std::int64_t>(inner->range.hi) + 1;
      }
    }
    if (inst->op == Op::AddTo && inst->operand(0) == function.get_param(ParamRole::LogDensity)) {
      inst->operands[2] = b.mul(inst->operand(2), b.load(weights, b.add(start, loop)), Tolerance::Absolute);
    }
    block.push_back(inst);
  });
  return runs;
}

}  // namespace ppc
