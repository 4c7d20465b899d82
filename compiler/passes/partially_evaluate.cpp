#include "compiler/passes/partially_evaluate.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/affine.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/rewriter.h"
#include "compiler/passes/binding_times.h"

namespace ppc {
namespace {

using namespace ir;
using Nest = std::vector<Inst*>;

constexpr double kMaxTableSize = 1 << 24;
/// The maximum size of a table that only reorders data.
constexpr double kMaxCopySize = 1 << 18;

double count_iterations(const Nest& nest) {
  double total = 1;
  for (const Inst* loop : nest) total *= loop->op == Op::For ? loop->operand(0)->range.hi : Range{}.hi;
  return total;
}

struct Table {
  Value value;
  Nest nest;  ///< The loops that the value depends on, longest first, since the longest is the likeliest to
              ///< be vectorised.
  std::shared_ptr<Array> array;

  template <class Map>
  Value index(Builder& b, Map map) const {
    Value sum = b.integer(0);
    std::int64_t stride = 1;
    for (Inst* loop : nest) {
      sum = b.add(sum, b.mul(map(loop), b.integer(stride)));
      stride *= static_cast<std::int64_t>(loop->operand(0)->range.hi);
    }
    return sum;
  }
};

/// Decides which static values the rest of the function will read from tables.
class EvaluationPlan {
 public:
  explicit EvaluationPlan(const Function& function) : dynamic(find_dynamic(function)) {
    Value log_density = function.get_param(ParamRole::LogDensity);
    sum_target_ = is_only_added_to(function, log_density) ? log_density : nullptr;
    analyze_block(function.body, nullptr, {});
    walk(function.body, [&](Inst* inst) {
      if (dynamic(inst) && !is_static_summand(*inst)) keep(inst);
      has_work |= (!dynamic(inst) && can_fail(*inst)) || is_static_summand(*inst);
    });
  }

  /// Whether `inst` adds a static value to the log density, in static control flow.
  [[nodiscard]] bool is_static_summand(const Inst& inst) const {
    return inst.op == Op::AddTo && inst.operand(0) == sum_target_ && inst.operand(1)->is_int(0) &&
           !inst.operand(2)->is_constant() && !dynamic(inst.operand(2)) &&
           (region_(&inst) == nullptr || !dynamic(region_(&inst)));
  }

  /// Whether `inst` reads a static buffer of the outermost block after the last statement that writes it.
  [[nodiscard]] bool reads_final_contents(const Inst& inst, Value buffer) const {
    const auto is_earlier = [&](Inst* writer) { return statement_(writer) < statement_(&inst); };
    return buffer->op == Op::Alloc && buffer->type != Type::Bool && !dynamic(buffer) &&
           region_(buffer) == nullptr && std::ranges::all_of(writers_(buffer), is_earlier);
  }

  InstSet dynamic;
  InstSet kept;
  InstMap<std::optional<Table>> tables;
  /// For each static buffer that is read after its last write, the array that replaces it in those reads.
  InstMap<std::shared_ptr<Array>> final_contents;
  bool has_work = false;

 private:
  void analyze_block(const Block& block, Inst* region, const Nest& loops) {
    for (Inst* inst : block) {
      region_[inst] = region;
      statement_[inst] = region != nullptr ? statement_(region) : ++statement_count_;
      if (!dynamic(inst)) nest_[inst] = find_dependent_loops(*inst, loops);
      for_each_access(inst, [&](const Access& access) {
        if (access.kind != Access::Kind::Read) writers_[access.buffer].push_back(inst);
      });
      if (!inst->is_region()) continue;
      Nest inner = loops;
      if (inst->is_loop()) inner.push_back(inst);
      analyze_block(inst->body, inst, inner);
      analyze_block(inst->otherwise, inst, inner);
    }
  }

  [[nodiscard]] Nest find_dependent_loops(Inst& inst, const Nest& loops) const {
    if (inst.op == Op::For) return {&inst};
    if (!inst.is_pure() && !(inst.op == Op::Load && is_read_only(inst.operand(0)))) return loops;
    Nest nest;
    std::ranges::copy_if(loops, std::back_inserter(nest), [&](Inst* loop) {
      return std::ranges::any_of(inst.operands,
                                 [&](Value operand) { return std::ranges::contains(nest_(operand), loop); });
    });
    return nest;
  }

  /// Whether recomputing takes no more than a load and some index arithmetic, which `loads` counts.
  bool is_trivial(Value value, int& loads, int depth = 0) const {
    if (value->is_constant() || value->op == Op::For) return true;
    if (depth > 8) return false;
    if (value->op == Op::Load) {
      ++loads;
      return loads == 1 && is_read_only(value->operand(0)) && is_trivial(value->operand(1), loads, depth + 1);
    }
    const bool is_cheap =
        value->is_pure() && value->type != Type::Real && value->op != Op::Div && value->op != Op::Rem;
    return is_cheap &&
           std::ranges::all_of(value->operands, [&](Value x) { return is_trivial(x, loads, depth + 1); });
  }

  [[nodiscard]] bool should_precompute(Value value, const Nest& nest) const {
    if (value->is_buffer || value->type == Type::Void || value->op == Op::For) return false;
    if (int loads = 0; !is_trivial(value, loads)) return count_iterations(nest) <= kMaxTableSize;
    return value->op == Op::Load && !nest.empty() && count_iterations(nest) <= kMaxCopySize &&
           std::ranges::none_of(Affine(value->operand(1)).terms, [&](const Affine::Term& term) {
             return term.factor == 1 && term.value->op == Op::For &&
                    term.value->operand(0)->range.hi >= kMinVectorizableCount;
           });
  }

  void keep(Inst* inst) {
    if (inst == nullptr || inst->is_leaf() || tables(inst) || kept(inst)) return;
    kept[inst] = true;
    keep(region_(inst));
    for (Value operand : inst->operands) {
      if (!reads_final_contents(*inst, operand)) {
        require_value(operand);
      } else if (!final_contents(operand)) {
        final_contents[operand] = std::make_shared<Array>(operand->type);
        has_work = true;
      }
    }
    for (Inst* writer : writers_(inst)) keep(writer);
  }

  void require_value(Value value) {
    if (value->is_leaf() || dynamic(value) || kept(value) || tables(value)) return;
    Nest nest = nest_(value);
    std::ranges::sort(nest, std::greater(),
                      [](Inst* loop) { return std::pair(loop->range.hi, loop->number); });
    if (!should_precompute(value, nest)) return keep(value);
    auto array = std::make_shared<Array>(get_widened_type(value->type));
    tables[value] = Table{value, nest, array};
    has_work = true;
  }

  static constexpr double kMinVectorizableCount = 8;
  Value sum_target_ = nullptr;
  InstMap<Inst*> region_;
  InstMap<int> statement_;  ///< The index of the outermost statement around each instruction.
  int statement_count_ = 0;
  InstMap<Nest> nest_;
  InstMap<std::vector<Inst*>> writers_;
};

/// Copies the static instructions, and fills the tables.
class SetupWriter : public Rewriter {
 public:
  SetupWriter(Builder& builder, Module& module, const EvaluationPlan& plan, std::shared_ptr<Array> sum)
      : Rewriter(builder), module_(module), plan_(plan), sum_(std::move(sum)) {}

  void visit(Inst& inst) override {
    Builder& b = builder();
    if (plan_.is_static_summand(inst)) {
      b.add_to(module_.global(b.function(), sum_), b.integer(0), mapped(inst.operand(2)));
    }
    if (plan_.dynamic(&inst)) return;
    Rewriter::visit(inst);
    const std::optional<Table>& table = plan_.tables(&inst);
    if (!table) return;
    b.store_widened(module_.global(b.function(), table->array),
                    table->index(b, [&](Value loop) { return mapped(loop); }), mapped(&inst));
  }

  void save_final_contents(Value buffer, const std::shared_ptr<Array>& array) {
    Builder& b = builder();
    Value global = module_.global(b.function(), array);
    b.resize(global, b.size(mapped(buffer)));
    b.loop(b.size(global), [&](Value i) { b.store(global, i, b.load(mapped(buffer), i)); });
  }

 private:
  Module& module_;
  const EvaluationPlan& plan_;
  std::shared_ptr<Array> sum_;
};

/// Entries that the static code never writes stay zero.
bool resize_and_zero(Array& array, double size) {
  if (!array.resize(static_cast<std::int64_t>(size))) return false;
  std::fill_n(array.integers(), array.size, 0);
  return true;
}

}  // namespace

void partially_evaluate(Module& module, const RunOnce& run) {
  Function& function = module.entry();
  const EvaluationPlan plan(function);
  if (!plan.has_work) return;

  const auto sum = std::make_shared<Array>(Type::Real);
  bool has_memory = resize_and_zero(*sum, 1);
  walk(function.body, [&](Inst* inst) {
    if (const auto& table = plan.tables(inst))
      has_memory &= resize_and_zero(*table->array, count_iterations(table->nest));
  });
  Module setup{.globals = module.globals};
  Builder builder(setup.functions.emplace_back("setup"));
  SetupWriter writer(builder, setup, plan, sum);
  writer.rewrite(function.body);
  for (Inst* inst : function.body) {
    if (plan.final_contents(inst)) writer.save_final_contents(inst, plan.final_contents(inst));
  }
  if (!has_memory || !run(std::move(setup))) return;
  for (Inst* inst : function.body) {
    if (plan.final_contents(inst)) plan.final_contents(inst)->freeze(Array::State::Bound);
  }

  InstMap<Value> replacements;
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    const std::optional<Table>& table = plan.tables(inst);
    if (!table) {
      if (!plan.kept(inst)) return;
      for (Value& operand : inst->operands) {
        if (plan.reads_final_contents(*inst, operand))
          operand = module.global(function, plan.final_contents(operand));
      }
      return block.push_back(inst);
    }
    table->array->freeze(Array::State::Bound);
    Builder b(function, block);
    replacements[inst] =
        b.load_narrowed(module.global(function, table->array), table->index(b, std::identity()), inst->type);
  });
  substitute(function.body, replacements);
  Builder b(function);
  if (sum->reals()[0] != 0)
    b.add_to(function.get_param(ParamRole::LogDensity), b.integer(0), b.real(sum->reals()[0]));
}

}  // namespace ppc
