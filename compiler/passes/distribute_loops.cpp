#include "compiler/passes/distribute_loops.h"

#include <array>

#include "compiler/ir/cost.h"
#include "compiler/ir/dependence.h"
#include "compiler/ir/rewriter.h"

namespace ppc {
namespace {

using namespace ir;

constexpr double kMinIterations = 16;
constexpr std::size_t kMaxStatements = 1000;

enum class Phase { Before, Serial, After };

/// Assigns each statement of a loop's body to a phase.
class Schedule {
 public:
  explicit Schedule(const LoopInfo& info)
      : body_(info.loop->body), successors_(body_.size()), predecessors_(body_.size()) {
    std::vector<std::size_t> serial;
    for (std::size_t k = 0; k < body_.size(); ++k) {
      statement_number_[body_[k]] = k + 1;
      effects_.emplace_back(body_[k]);
      add_dependences(k);
      const auto is_carried = [&](const Access& a) {
        return !info.inside(a.buffer) && std::ranges::any_of(info.effects.accesses, [&](const Access& b) {
          return may_conflict_across(info, a, info, b);
        });
      };
      if (contains(body_[k], [](Inst* inst) { return inst->op == Op::Call || inst->op == Op::While; }) ||
          std::ranges::any_of(effects_[k].accesses, is_carried)) {
        serial.push_back(k);
      }
    }
    if (serial.empty()) return;
    const std::vector<bool> depends_on_serial = find_reachable(successors_, serial);
    const std::vector<bool> feeds_serial = find_reachable(predecessors_, serial);
    for (std::size_t k = 0; k < body_.size(); ++k) {
      phases_[body_[k]] = !feeds_serial[k]       ? Phase::After
                          : depends_on_serial[k] ? Phase::Serial
                                                 : Phase::Before;
    }
    for (const Phase phase : {Phase::Before, Phase::After}) merge_phase_if_cheap(phase);
  }

  [[nodiscard]] bool is_split() const { return is_split_; }
  [[nodiscard]] Phase phase(Value statement) const { return phases_(statement); }
  [[nodiscard]] bool is_statement(Value value) const { return statement_number_(value) != 0; }

 private:
  using Graph = std::vector<std::vector<std::size_t>>;

  void add_edge(std::size_t first, std::size_t second) {
    successors_[first].push_back(second);
    predecessors_[second].push_back(first);
  }

  void add_dependences(std::size_t k) {
    walk(body_[k], [&](Inst* inst) {
      for (Value operand : inst->operands) {
        if (!is_statement(operand)) continue;
        add_edge(statement_number_(operand) - 1, k);
        // A local buffer lasts one iteration, so all its accesses must be in one phase.
        if (operand->is_buffer) add_edge(k, statement_number_(operand) - 1);
      }
    });
    const bool relies_on_checks = contains(body_[k], [](Inst* inst) {
      return inst->op == Op::Call || inst->op == Op::While || inst->op == Op::Alloc ||
             (inst->is_access() && !is_within_bounds(*inst));
    });
    for (std::size_t j = 0; j < k; ++j) {
      if ((relies_on_checks && effects_[j].can_fail) || may_conflict(effects_[j], effects_[k]))
        add_edge(j, k);
    }
  }

  static std::vector<bool> find_reachable(const Graph& graph, std::vector<std::size_t> pending) {
    std::vector<bool> visited(graph.size());
    while (!pending.empty()) {
      const std::size_t k = pending.back();
      pending.pop_back();
      if (!visited[k]) pending.append_range(graph[k]);
      visited[k] = true;
    }
    return visited;
  }

  void merge_phase_if_cheap(Phase phase) {
    const bool is_profitable = std::ranges::any_of(body_, [&](Inst* statement) {
      return phases_(statement) == phase &&
             contains(statement, [](Inst* inst) { return inst->is_math_call() || inst->op == Op::For; });
    });
    is_split_ |= is_profitable;
    for (Inst* statement : body_) {
      if (!is_profitable && phases_(statement) == phase) phases_[statement] = Phase::Serial;
    }
  }

  const Block& body_;
  std::vector<Effects> effects_;
  Graph successors_;
  Graph predecessors_;
  InstMap<std::size_t> statement_number_;  ///< Starts at 1; 0 means not a statement of the body.
  InstMap<Phase> phases_;
  bool is_split_ = false;
};

/// Builds one loop per phase. Values pass between them in buffers, unless they are cheap to recompute.
class LoopDistributor {
 public:
  LoopDistributor(Builder& builder, Inst* loop, const Schedule& schedule)
      : b_(builder), loop_(loop), schedule_(schedule) {}

  void run() {
    for (const Phase phase : {Phase::Before, Phase::Serial, Phase::After}) {
      Inst* part = parts_[static_cast<int>(phase)] =
          b_.function().create(Op::For, Type::Int, loop_->operands);
      Builder b(b_.function(), part->body);
      Rewriter rewriter(b);
      rewriter.map(loop_, part);
      for (Inst* statement : loop_->body) {
        if (schedule_.phase(statement) != phase) continue;
        walk(statement, [&](Inst* inst) {
          for (Value operand : inst->operands) import_value(operand, phase, rewriter);
        });
        rewriter.visit(*statement);
        copies_[statement] = rewriter.mapped(statement);
      }
    }
    b_.block().insert(b_.block().end(), parts_.begin(), parts_.end());
  }

 private:
  /// Makes a value of an earlier phase available in this one.
  void import_value(Value value, Phase phase, Rewriter& rewriter) {
    if (!schedule_.is_statement(value) || schedule_.phase(value) == phase || rewriter.mapped(value) != value)
      return;
    const bool is_cheap = value->is_pure() ? value->type != Type::Real
                                           : value->op == Op::Load && is_read_only(value->operand(0));
    if (is_cheap) {
      for (Value operand : value->operands) import_value(operand, phase, rewriter);
      return rewriter.visit(*value);
    }

    if (buffers_(value) == nullptr) {
      Inst* source = parts_[static_cast<int>(schedule_.phase(value))];
      buffers_[value] = b_.alloc(get_widened_type(value->type), loop_->operand(0));
      Builder(b_.function(), source->body).store_widened(buffers_(value), source, copies_(value));
    }
    Inst* part = parts_[static_cast<int>(phase)];
    rewriter.map(value, Builder(b_.function(), part->body).load_narrowed(buffers_(value), part, value->type));
  }

  Builder& b_;
  Inst* loop_;
  const Schedule& schedule_;
  std::array<Inst*, 3> parts_{};
  InstMap<Value> copies_;
  InstMap<Value> buffers_;
};

bool may_distribute(Inst* loop) {
  // A kernel with effects and a result is a random draw; any other call with effects may print.
  const auto may_print = [](Inst* inst) { return is_observable(*inst) && inst->type == Type::Void; };
  return loop->op == Op::For && estimate_trip_count(*loop) >= kMinIterations &&
         loop->body.size() <= kMaxStatements &&
         contains(loop->body, [](Inst* inst) { return inst->is_math_call(); }) &&
         !contains(loop->body, may_print);
}

}  // namespace

void distribute_loops(Function& function) {
  rebuild_blocks(function.body, [&](Inst* inst, Block& block) {
    if (may_distribute(inst)) {
      const LoopInfo info(inst);
      if (const Schedule schedule(info); schedule.is_split()) {
        Builder b(function, block);
        return LoopDistributor(b, inst, schedule).run();
      }
    }
    block.push_back(inst);
  });
}

}  // namespace ppc
