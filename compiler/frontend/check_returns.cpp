#include <fmt/core.h>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

/// Stan assumes that every loop runs at least once.
enum class Loops : std::uint8_t { RunOnce, MayNotRun };

/// The ways in which control can leave a statement, other than by leaving the function.
struct Flow {
  bool falls_through = true;
  bool breaks = false;
};

Flow analyze_flow(const Stmt& statement, Loops loops) {
  const auto loop_flow = [&](const Stmt& body, bool endless) {
    const Flow inner = analyze_flow(body, loops);
    return Flow{inner.breaks || (!endless && (inner.falls_through || loops == Loops::MayNotRun))};
  };
  if (const auto* block = std::get_if<Block>(&statement.node)) {
    Flow result;
    for (auto inner = block->statements.begin(); inner != block->statements.end() && result.falls_through;
         ++inner) {
      const Flow next = analyze_flow(*inner, loops);
      result = {next.falls_through, result.breaks || next.breaks};
      if (is<Continue>(*inner)) break;
    }
    return result;
  }
  if (const auto* branch = std::get_if<If>(&statement.node)) {
    const Flow then = analyze_flow(*branch->then, loops);
    const Flow otherwise = branch->otherwise ? analyze_flow(*branch->otherwise, loops) : Flow{};
    return {then.falls_through || otherwise.falls_through, then.breaks || otherwise.breaks};
  }
  if (const auto* loop = std::get_if<While>(&statement.node)) {
    const auto* constant = std::get_if<IntLiteral>(&loop->condition->node);
    return loop_flow(*loop->body, constant != nullptr && constant->value != 0);
  }
  if (const auto* loop = std::get_if<For>(&statement.node)) return loop_flow(*loop->body, false);
  if (const auto* loop = std::get_if<ForEach>(&statement.node)) return loop_flow(*loop->body, false);
  if (const auto* message = std::get_if<Message>(&statement.node))
    return {message->kind == Message::Kind::Print};
  return {!is<Return>(statement) && !is<Break>(statement), is<Break>(statement)};
}

/// Makes falling off the end of the body a run-time error.
void guard_end(StmtPtr& body, const Function& function) {
  Message message{Message::Kind::FatalError};
  message.parts.push_back(make_expr(StringLiteral{function.name + " ended without returning a value"},
                                    function.span, {Base::String}));
  Block block;
  block.statements.push_back(std::move(*body));
  block.statements.push_back({std::move(message), function.span});
  body->node = std::move(block);
}

}  // namespace

void check_returns(const Function& function, StmtPtr& body) {
  if (function.result == kVoid || !analyze_flow(*body, Loops::MayNotRun).falls_through) return;
  if (analyze_flow(*body, Loops::RunOnce).falls_through) {
    fail(function.span, fmt::format("`{}` can reach its end without returning {}", function.name,
                                    describe(function.result)));
  }
  guard_end(body, function);
}

}  // namespace ppc::frontend
