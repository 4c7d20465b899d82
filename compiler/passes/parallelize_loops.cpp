#include "compiler/passes/parallelize_loops.h"

#include <bit>

#include "compiler/ir/cost.h"
#include "compiler/ir/dependence.h"
#include "compiler/ir/rewriter.h"
#include "support/thread_pool.h"

namespace ppc {
namespace {

using namespace ir;

/// In scalar cycles: about ten microseconds of vector code, far more than dispatching a chunk costs.
constexpr double kMinChunkCycles = 200'000;
constexpr double kMaxChunks = 64;
/// The minimum work of a chunk for each element of its private sums.
constexpr double kMinCyclesPerSum = 100;
/// Chunk boundaries are multiples of every vector width.
constexpr std::int64_t kRowMultiple = 32;
/// `Inst::written` has 64 bits.
constexpr int kMaxBuffers = 60;

/// A buffer that different iterations may add to at the same element.
struct SharedSum {
  Value buffer;
  std::int64_t size;
  Value partials = nullptr;  ///< One copy for each chunk.
};

std::optional<std::vector<SharedSum>> find_shared_sums(const LoopInfo& info, const InstSet& resized) {
  std::vector<SharedSum> sums;
  const std::vector<Access>& accesses = info.effects.accesses;
  for (Access access : accesses) {
    if (resized(access.buffer) || access.buffer->type == Type::Bool) return std::nullopt;
    if (access.kind != Access::Kind::Add || std::ranges::contains(sums, access.buffer, &SharedSum::buffer))
      continue;
    access.kind = Access::Kind::Write;
    if (std::ranges::none_of(
            accesses, [&](const Access& other) { return may_conflict_across(info, access, info, other); }))
      continue;
    const auto is_other_use = [&](const Access& other) {
      return other.buffer == access.buffer && other.kind != Access::Kind::Add;
    };
    if (!get_constant_size(access.buffer) || std::ranges::any_of(accesses, is_other_use)) return std::nullopt;
    sums.push_back({access.buffer, *get_constant_size(access.buffer)});
  }
  return sums;
}

/// Returns the outer values that the loop's body uses, except constants and globals. Buffers come first.
std::vector<Value> find_captures(const LoopInfo& info) {
  std::vector<Value> captures;
  walk(info.loop->body, [&](Inst* inst) {
    for (Value operand : inst->operands) {
      const bool is_visible_everywhere = operand->is_leaf() && operand->op != Op::Param;
      if (!info.inside(operand) && !is_visible_everywhere && !std::ranges::contains(captures, operand))
        captures.push_back(operand);
    }
  });
  std::ranges::sort(captures, {}, [](Value value) { return std::pair(!value->is_buffer, value->number); });
  return captures;
}

/// Returns a function of (chunk, captures...), in which each shared sum is replaced by its partial sums.
Function outline(const LoopInfo& info, std::int64_t chunk_rows, const std::vector<Value>& captures,
                 const std::vector<SharedSum>& sums) {
  Function function("chunk");
  Builder b(function);
  Rewriter rewriter(b);
  const std::int64_t row_count = info.loop->operand(0)->integer;
  Value chunk = function.add_scalar_param(Type::Int);
  for (Value value : captures) {
    Value param =
        value->is_buffer ? function.add_buffer_param(value->type) : function.add_scalar_param(value->type);
    if (value->is_buffer) param->integer = get_constant_size(value).value_or(0);
    param->range = value->range;
    rewriter.map(value, param);
  }
  std::vector<Value> partials;
  for (const SharedSum& sum : sums) {
    partials.push_back(rewriter.mapped(sum.buffer));
    partials.back()->integer = 0;
    rewriter.map(sum.buffer, b.alloc(sum.buffer->type, b.integer(sum.size), b.zero(sum.buffer->type)));
  }
  // The range lets the vectoriser and the dependence analysis bound the indices.
  const std::int64_t last_chunk = (row_count - 1) / chunk_rows;
  chunk->range = {0, static_cast<double>(last_chunk), false};
  Value first = b.mul(chunk, b.integer(chunk_rows));
  b.loop(b.apply(Op::Min, {b.sub(b.integer(row_count), first), b.integer(chunk_rows)}), [&](Value i) {
    rewriter.map(info.loop, b.add(first, i));
    rewriter.rewrite(info.loop->body);
  });
  for (std::size_t k = 0; k < sums.size(); ++k) {
    Value size = b.integer(sums[k].size);
    b.loop(size, [&](Value i) {
      b.store(partials[k], b.add(b.mul(chunk, size), i), b.load(rewriter.mapped(sums[k].buffer), i));
    });
  }
  return function;
}

bool try_parallelize(Module& module, Builder& b, Inst* loop, const InstSet& resized) {
  const std::int64_t row_count = loop->operand(0)->integer;
  const double work = static_cast<double>(row_count) * estimate_cycles(loop->body);
  if (work < 2 * kMinChunkCycles) return false;
  const LoopInfo info(loop);
  auto sums = is_parallel(info) ? find_shared_sums(info, resized) : std::nullopt;
  if (!sums) return false;
  double chunk_cycles = kMinChunkCycles;
  for (const SharedSum& sum : *sums) chunk_cycles += kMinCyclesPerSum * static_cast<double>(sum.size);
  const double max_chunk_count = std::min({work / chunk_cycles, kMaxChunks, static_cast<double>(row_count)});
  const auto target_chunk_count =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(max_chunk_count)));
  if (target_chunk_count < 2) return false;
  const std::int64_t multiple = row_count >= 4 * kRowMultiple * target_chunk_count ? kRowMultiple : 1;
  const std::int64_t chunk_rows = ((row_count - 1) / (target_chunk_count * multiple) + 1) * multiple;
  Value chunk_count = b.integer((row_count - 1) / chunk_rows + 1);

  const std::vector<Value> captures = find_captures(info);
  if (std::ranges::count_if(captures, [&](Value value) { return value->is_buffer; }) > kMaxBuffers)
    return false;
  std::vector<Value> arguments{b.function_ref(static_cast<int>(module.functions.size())), chunk_count,
                               b.integer(std::ssize(captures))};
  std::uint64_t written = 0;
  for (Value value : captures) {
    if (info.effects.writes(value)) written |= std::uint64_t{1} << arguments.size();
    const auto sum = std::ranges::find(*sums, value, &SharedSum::buffer);
    if (sum != sums->end())
      value = sum->partials = b.alloc(value->type, b.mul(chunk_count, b.integer(sum->size)));
    arguments.push_back(value);
  }
  module.functions.push_back(outline(info, chunk_rows, captures, *sums));
  b.call(abi::kRunChunks, std::move(arguments), written, abi::kNoSite);
  for (const SharedSum& sum : *sums) {
    Value size = b.integer(sum.size);
    b.loop(chunk_count, [&](Value chunk) {
      b.loop(size,
             [&](Value i) { b.add_to(sum.buffer, i, b.load(sum.partials, b.add(b.mul(chunk, size), i))); });
    });
  }
  return true;
}

}  // namespace

void parallelize_loops(Module& module) {
  Function& function = module.entry();
  const InstSet resized = find_resized_buffers(function);
  Builder b(function);
  for (Inst* inst : std::exchange(function.body, {})) {
    const bool is_parallelized =
        inst->op == Op::For && inst->operand(0)->is_constant() && try_parallelize(module, b, inst, resized);
    if (!is_parallelized) function.body.push_back(inst);
  }
}

}  // namespace ppc
