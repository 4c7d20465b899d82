// Every overload that type-checks also runs, and every function has a table.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "compiler/frontend/frontend.h"
#include "ppc/error.h"
#include "ppc/model.h"
#include "ppc/random.h"
#include "tests/library/overloads.h"
#include "tests/library/table.h"

namespace ppc::test {
namespace {

using ast::Base;

/// Returns an expression of `type`, with every size 2.
std::string make_argument(const ast::Type& type, std::string_view real) {
  if (type.array_rank > 0) {
    return fmt::format("rep_array({}, 2)", make_argument({type.base, type.array_rank - 1}, real));
  }
  switch (type.base) {
    case Base::Int: return "2";
    case Base::Vector: return fmt::format("[{0}, 1 - {0}]'", real);
    case Base::RowVector: return fmt::format("[{0}, 1 - {0}]", real);
    case Base::Matrix: return fmt::format("[[1, {0}], [{0}, 1]]", real);
    default: return std::string(real);
  }
}

void run_calls(std::span<const LibraryCall> calls) {
  const std::string source = "parameters { real which; real x; }\n" + format_calling_blocks(calls);
  const auto evaluator = Model(Program::from_source(source), {}).evaluator();
  Rng rng(1, 0);
  const auto evaluate = [&](std::size_t which) {
    const std::array point{static_cast<double>(which), 0.25};
    std::array<double, 2> output{};
    evaluator->log_density_gradient(point, output);
    (void)evaluator->generate(point, rng, output);
  };
  evaluate(0);  // Compiles every call, and runs none.
  for (std::size_t k = 0; k < calls.size(); ++k) {
    try {
      evaluate(k + 1);
    } catch (const Error& error) {
      // The arguments do not satisfy every function's size constraints, but the error must be located in the
      // model.
      CHECK_MESSAGE(error.get_diagnostics().front().span.file == "model.stan", calls[k].call, ": ",
                    std::string(error.what()));
    }
  }
}

TEST_CASE("every library overload compiles and runs") {
  const std::vector<LibraryCall> calls =
      make_library_calls([](const ast::Type& type, std::size_t, bool data_only) {
        return make_argument(type, data_only ? "0.25" : "x");
      });
  for (const std::span<const LibraryCall> batch : split_into_batches(calls)) {
    INFO("from ", batch.front().call, " to ", batch.back().call);
    CHECK_NOTHROW(run_calls(batch));
  }
}

TEST_CASE("every library function appears in a table") {
  std::set<std::string> called;
  for (const char* directory : {"tables", "draws"}) {
    for (const std::filesystem::path& file : list_table_files(directory)) {
      for (const Line& line : read_lines(file)) {
        std::string word;
        for (const char c : line.text) {
          if (c == '(') called.insert(word);
          word += c;
          if (std::isalnum(c) == 0 && c != '_') word.clear();
        }
      }
    }
  }
  std::set<std::string> missing;
  for (const ast::Function* function : public_library_functions()) {
    const bool has_own_test = function->name.ends_with("_jacobian");  // In transforms_test.cpp.
    if (!has_own_test && !called.contains(function->name)) missing.insert(function->name);
  }
  CHECK_MESSAGE(missing.empty(), fmt::format("{}", fmt::join(missing, " ")));
}

}  // namespace
}  // namespace ppc::test
