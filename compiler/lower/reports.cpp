#include "compiler/lower/reports.h"

#include "compiler/lower/expressions.h"
#include "compiler/lower/host.h"
#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

void compose(Message& message, Frame& frame, const ast::Message& report) {
  for (const ast::ExprPtr& part : report.parts) {
    if (const auto* literal = std::get_if<ast::StringLiteral>(&part->node)) {
      message.add(literal->value);
    } else {
      message.add(part->type, evaluate(frame, *part));
    }
  }
}

}  // namespace

void lower_report(Frame& frame, const ast::Message& report, const SourceSpan& span) {
  Emitter& b = frame.context.b;
  if (report.kind != ast::Message::Kind::Print) return fail_if(frame, b.boolean(true), report, span);
  Message message(b);
  compose(message, frame, report);
  message.send(frame.context.at(span), kPrintKernel);
}

void fail_if(Frame& frame, ir::Value condition, const ast::Message& report, const SourceSpan& span) {
  const Context context = frame.context.at(span);
  Emitter& b = context.b;
  const auto fail_unless = [&](ir::Value passes) {
    context.check(passes,
                  report.kind == ast::Message::Kind::Reject ? abi::Status::Rejected : abi::Status::Fatal,
                  [&](Message& message) { compose(message, frame, report); });
  };
  if (!context.explains()) return fail_unless(b.create_not(condition));
  // The parts of the message may be valid only when it is needed.
  b.branch(condition, [&] { fail_unless(b.boolean(false)); });
}

}  // namespace ppc::lower
