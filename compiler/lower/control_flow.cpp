#include "compiler/lower/control_flow.h"

#include <fmt/core.h>

#include <optional>
#include <span>
#include <utility>

#include "compiler/lower/analysis.h"
#include "compiler/lower/assignment.h"
#include "compiler/lower/declarations.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/indexing.h"
#include "compiler/lower/merge.h"
#include "compiler/lower/reports.h"
#include "compiler/lower/target.h"
#include "ppc/error.h"

namespace ppc::lower {
namespace {

/// How control may leave a statement. A jump counts only if it cleared a flag.
struct Flow {
  bool falls_through = true;
  bool breaks = false;
  bool continues = false;
  bool returns = false;

  Flow operator|(const Flow& other) const {
    return {falls_through || other.falls_through, breaks || other.breaks, continues || other.continues,
            returns || other.returns};
  }
};

/// The construct that ends directly after a statement. A jump to that point needs no flag.
enum class Ends { Nothing, Iteration, Function };

/// A Bool cell that is true until a jump clears it. It is allocated on first use, before the open regions.
struct Flag {
  ir::Block* home = nullptr;
  ir::Value cell = nullptr;

  void clear(ir::Builder& b) {
    if (cell == nullptr) b.within(*home, [&] { cell = b.cell(b.boolean(true)); });
    b.set(cell, b.boolean(false));
  }
};

struct Loop {
  Flag unbroken;
  Flag unskipped;
};

using Statements = std::span<const ast::Stmt* const>;

std::vector<const ast::Stmt*> get_statements(const ast::Block& block) {
  std::vector<const ast::Stmt*> statements;
  statements.reserve(block.statements.size());
  for (const ast::Stmt& statement : block.statements) statements.push_back(&statement);
  return statements;
}

/// Returns the `reject` or `fatal_error` that `statement` consists of, or null.
const ast::Stmt* find_sole_failure(const ast::Stmt& statement) {
  if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
    return block->statements.size() == 1 ? find_sole_failure(block->statements[0]) : nullptr;
  }
  const auto* message = std::get_if<ast::Message>(&statement.node);
  return message != nullptr && message->kind != ast::Message::Kind::Print ? &statement : nullptr;
}

class Body {
 public:
  Body(Frame& frame, const ast::Type& result)
      : frame_(frame), b_(frame.context.b), type_(result), merge_(b_, result), running_{&b_.block()} {}

  /// What follows an early jump goes inside a branch, so it nests more deeply than the source shows.
  Flow sequence(Statements statements, Ends ends) {
    constexpr int kMaxNestingDepth = 4000;
    if (++depth_ > kMaxNestingDepth && !statements.empty()) {
      throw_error_at(
          DiagnosticCode::Limit, statements[0]->span,
          fmt::format("the branches and early jumps before this nest past the limit of {}", kMaxNestingDepth),
          "use a loop over an array in their place");
    }
    const Flow flow = lower_in_order(statements, ends);
    --depth_;
    return flow;
  }

  Leaves result() { return only_result_ ? *std::move(only_result_) : merge_.finish(); }

 private:
  Flow lower_in_order(Statements statements, Ends ends) {
    for (; !statements.empty(); statements = statements.subspan(1)) {
      const Statements rest = statements.subspan(1);
      const auto* branch = std::get_if<ast::If>(&statements[0]->node);
      if (branch != nullptr &&
          (always_jumps(*branch->then) || (branch->otherwise && always_jumps(*branch->otherwise)))) {
        return lower_if(*branch, rest, ends);
      }
      Flow flow = lower(*statements[0], rest.empty() ? ends : Ends::Nothing);
      if (!flow.falls_through || rest.empty()) return flow;
      if (flow.breaks || flow.continues || flow.returns) {
        b_.branch(has_not_jumped(flow), [&] { flow = flow | sequence(rest, ends); });
        return flow;
      }
    }
    return {};
  }

  Flow lower(const ast::Stmt& statement, Ends ends) {
    const bool is_traced = b_.unit.storage.has_states() || b_.unit.options.mark_variates;
    if (!is_traced || frame_.context.in_library) return lower_node(statement, ends);
    const std::int64_t outer_site =
        std::exchange(b_.statement_site, frame_.context.at(statement.span).site());
    const Flow flow = lower_node(statement, ends);
    b_.statement_site = outer_site;
    return flow;
  }

  Flow lower_node(const ast::Stmt& statement, Ends ends) {
    const auto plain = [&](auto lower_plain, const auto& node) {
      lower_plain(frame_, node, statement.span);
      return Flow{};
    };
    return std::visit(Overloaded{
                          [&](const ast::Declaration& node) { return plain(lower_declaration, node); },
                          [&](const ast::Assignment& node) { return plain(lower_assignment, node); },
                          [&](const ast::Increment& node) { return plain(lower_increment, node); },
                          [&](const ast::Tilde& node) { return plain(lower_tilde, node); },
                          [&](const ast::Message& node) { return plain(lower_report, node); },
                          [&](const ast::CallStatement& node) {
                            std::ignore = evaluate(frame_, *node.call);
                            return Flow{};
                          },
                          [&](const ast::Block& node) { return sequence(get_statements(node), ends); },
                          [&](const ast::If& node) { return lower_if(node, {}, ends); },
                          [&](const ast::While& node) { return lower_while(node); },
                          [&](const ast::For& node) { return lower_for(node); },
                          [&](const ast::ForEach& node) { return lower_for_each(node); },
                          [&](const ast::Break&) {
                            loop_->unbroken.clear(b_);
                            return Flow{.falls_through = false, .breaks = true};
                          },
                          [&](const ast::Continue&) {
                            if (ends != Ends::Iteration) loop_->unskipped.clear(b_);
                            return Flow{.falls_through = false, .continues = ends != Ends::Iteration};
                          },
                          [&](const ast::Return& node) { return lower_return(node, ends); },
                      },
                      statement.node);
  }

  ir::Value has_not_jumped(const Flow& flow) {
    ir::Value condition = b_.boolean(true);
    if (flow.breaks) condition = b_.create_and(condition, b_.get(loop_->unbroken.cell));
    if (flow.continues) condition = b_.create_and(condition, b_.get(loop_->unskipped.cell));
    if (flow.returns) condition = b_.create_and(condition, b_.get(running_.cell));
    return condition;
  }

  /// `rest` follows the `if`, of which at most one side can then fall through.
  Flow lower_if(const ast::If& node, Statements rest, Ends ends) {
    const auto side = [&](const ast::Stmt* first) {
      std::vector<const ast::Stmt*> statements;
      if (first != nullptr) statements.push_back(first);
      if (first == nullptr || !always_jumps(*first)) statements.append_range(rest);
      return sequence(statements, ends);
    };
    const ir::Value condition = evaluate_condition(frame_, *node.condition);
    if (const ast::Stmt* failure = find_sole_failure(*node.then)) {
      fail_if(frame_, condition, std::get<ast::Message>(failure->node), failure->span);
      return side(node.otherwise.get());
    }
    Flow flow{.falls_through = false};
    b_.branch(
        condition, [&] { flow = flow | side(node.then.get()); },
        [&] { flow = flow | side(node.otherwise.get()); });
    return flow;
  }

  Flow lower_return(const ast::Return& node, Ends ends) {
    Leaves value = node.value ? promote(b_, evaluate(frame_, *node.value), type_) : Leaves{};
    // Any earlier return would have put this one inside a branch.
    if (&b_.block() == running_.home) {
      only_result_ = std::move(value);
      return {.falls_through = false};
    }
    merge_.add(value);
    if (ends != Ends::Function) running_.clear(b_);
    return {.falls_through = false, .returns = ends != Ends::Function};
  }

  Flow iteration(const ast::Stmt& body) {
    loop_->unskipped.home = &b_.block();
    Flow flow = lower(body, Ends::Iteration);
    flow.continues = false;
    return flow;
  }

  /// `test` emits the condition for another iteration, and `enter` what comes before its body.
  Flow repeat_while(const std::function<ir::Value()>& test, const std::function<void()>& enter,
                    const ast::Stmt& body) {
    Loop loop{.unbroken = {.cell = b_.cell(b_.boolean(true))}};
    Loop* outer = std::exchange(loop_, &loop);
    Flow flow;
    const auto run = [&] {
      enter();
      flow = iteration(body);
      if (flow.returns) b_.set(loop.unbroken.cell, has_not_jumped(flow));
    };
    b_.loop_while(loop.unbroken.cell, [&] { b_.branch(test(), run, [&] { loop.unbroken.clear(b_); }); });
    loop_ = outer;
    return {.returns = flow.returns};
  }

  /// Gives a loop's variable its value for an index that starts at 0.
  using Bind = std::function<void(ir::Value index)>;

  /// A While that counts up to `count`, which is emitted afresh for each iteration.
  Flow count_while(const std::function<ir::Value()>& count, const Bind& bind, const ast::Stmt& body) {
    const ir::Value counter = b_.cell(b_.integer(0));
    const auto enter = [&] {
      const ir::Value index = b_.get(counter);
      b_.set(counter, b_.add(index, b_.integer(1)));
      bind(index);
    };
    return repeat_while([&] { return b_.lt(b_.get(counter), count()); }, enter, body);
  }

  Flow repeat(ir::Value count, const Bind& bind, const ast::Stmt& body) {
    // After a jump, a For runs its remaining iterations with the body skipped, which is too slow for a large
    // count.
    constexpr double kMaxMaskedIterations = 256;
    if (count->range.hi > kMaxMaskedIterations && can_end_loop(body))
      return count_while([&] { return count; }, bind, body);

    Loop loop{.unbroken = {&b_.block()}};
    Loop* outer = std::exchange(loop_, &loop);
    Flow flow;
    b_.loop(count, [&](ir::Value index) {
      const ir::Block unguarded = b_.build_detached([&] {
        bind(index);
        flow = iteration(body);
      });
      b_.branch(has_not_jumped(flow), [&] { b_.splice(unguarded); });
    });
    loop_ = outer;
    return {.returns = flow.returns};
  }

  Flow lower_while(const ast::While& node) {
    return repeat_while([&] { return evaluate_condition(frame_, *node.condition); }, [] {}, *node.body);
  }

  Flow lower_for(const ast::For& node) {
    const ir::Value first = evaluate_scalar(frame_, *node.first);
    const auto count = [&] {
      return b_.sub(evaluate_scalar(frame_, *node.last), b_.sub(first, b_.integer(1)));
    };
    const Bind bind = [&](ir::Value index) {
      frame_.bind(*node.variable, {{scalar(b_.add(index, first))}, true});
    };
    // Stan reads the upper bound before every iteration.
    if (modifies(*node.body, *node.last)) return count_while(count, bind, *node.body);
    return repeat(b_.apply(ir::Op::Max, {count(), b_.integer(0)}), bind, *node.body);
  }

  Flow lower_for_each(const ast::ForEach& node) {
    Operand container = evaluate_operand(frame_, *node.container);
    const bool is_changed = modifies(*node.body, *node.container);
    const ast::Type& type = node.container->type;
    // A model visits a matrix in row-major order, as in CmdStan. The library's reductions use storage order.
    const bool is_row_major = type.array_rank == 0 && type.rank() == 2 && !frame_.context.in_library;
    for (Tensor& leaf : container.leaves) {
      if (is_changed && !std::holds_alternative<ast::Name>(node.container->node)) leaf = copy(b_, leaf);
      if (type.array_rank == 0 && !is_row_major) leaf = flatten(b_, leaf);
    }
    const Indices& shape = container.leaves[0].shape;
    const Bind bind = [&](ir::Value index) {
      const Indices indices = is_row_major
                                  ? Indices{b_.div(index, shape[1]), b_.apply(ir::Op::Rem, {index, shape[1]})}
                                  : Indices{index};
      Operand item{.is_data = container.is_data};
      for (const Tensor& leaf : container.leaves) {
        const Tensor value = load_if_scalar(b_, part(b_, leaf, indices));
        item.leaves.push_back(is_changed && value.rank() > 0 ? copy(b_, value)
                                                             : materialize_if_expensive(b_, value));
      }
      frame_.bind(*node.variable, std::move(item));
    };
    return repeat(is_row_major ? product(b_, shape) : shape[0], bind, *node.body);
  }

  Frame& frame_;
  Emitter& b_;
  ast::Type type_;
  Merge merge_;
  std::optional<Leaves> only_result_;
  Flag running_;
  Loop* loop_ = nullptr;
  int depth_ = 0;
};

}  // namespace

void lower_block(Frame& frame, const ast::Block& block) {
  Body(frame, {}).sequence(get_statements(block), Ends::Nothing);
}

Leaves lower_function_body(Frame& frame, const ast::Stmt& body, const ast::Type& result) {
  Body lowering(frame, result);
  lowering.sequence(std::array{&body}, Ends::Function);
  return lowering.result();
}

}  // namespace ppc::lower
