#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "compiler/ir/builder.h"
#include "compiler/pipeline.h"

namespace ppc {
namespace {

/// Whether code that reads this element of a buffer of sixteen is killed, at either end of a page.
bool faults_at(std::int64_t index) {
  ir::Module module;
  ir::Builder b(module.functions.emplace_back("stray"));
  const ir::Value result = b.function().add_buffer_param(ir::Type::Real);
  b.loop(b.integer(8), [&](ir::Value) {
    b.add_to(result, b.integer(0),
             b.load(b.alloc(ir::Type::Real, b.integer(16), b.real(1)), b.integer(index)));
  });
  const Executable code = compile(std::move(module), {.optimize = false});
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, SIG_DFL);
    double sum = 0;
    abi::Span span{&sum, 1};
    abi::Slot argument{.span = &span};
    abi::Context context;
    _exit(static_cast<int>(code.run(context, &argument)));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status);
}

// scripts/guard-pages runs this, in the only build where it holds.
TEST_CASE("guard pages catch generated code that strays" * doctest::skip()) {
  CHECK(faults_at(-1));
  CHECK(!faults_at(0));
  CHECK(!faults_at(15));
  CHECK(faults_at(16));
}

}  // namespace
}  // namespace ppc
