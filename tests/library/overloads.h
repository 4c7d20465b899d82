// Calls of every public overload in the library, and programs that run them.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compiler/frontend/ast.h"

namespace ppc::test {

struct LibraryCall {
  const ast::Function* function = nullptr;
  std::string call;
};

/// Returns an expression for the argument at the 1-based `position`.
using ArgumentFactory =
    std::function<std::string(const ast::Type& type, std::size_t position, bool data_only)>;

/// Returns a call of each overload as declared or, if it broadcasts, with two of the container types in
/// rotation.
[[nodiscard]] std::vector<LibraryCall> make_library_calls(const ArgumentFactory& make_argument);

/// Splits `calls` into batches that are small enough for one program.
[[nodiscard]] std::vector<std::span<const LibraryCall>> split_into_batches(
    std::span<const LibraryCall> calls);

/// Returns the blocks after `parameters`. Call k runs when the parameter `which` is k + 1, and adds its
/// result to the target, or else prints it. The calls may read the variables that `locals` declares.
[[nodiscard]] std::string format_calling_blocks(std::span<const LibraryCall> calls,
                                                std::string_view locals = {});

}  // namespace ppc::test
