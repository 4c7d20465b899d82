// Each file in golden/PASS/ holds a claim, the input IR, and the IR that is expected after that pass alone. A
// line `prepare: PASS` first runs a pass whose annotations the input cannot express.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <span>

#include "compiler/autodiff/forward.h"
#include "compiler/autodiff/reverse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/assume_finite.h"
#include "compiler/passes/coalesce_loops.h"
#include "compiler/passes/collapse_rows.h"
#include "compiler/passes/distribute_loops.h"
#include "compiler/passes/fuse_loops.h"
#include "compiler/passes/hoist_invariants.h"
#include "compiler/passes/if_convert.h"
#include "compiler/passes/infer_tolerances.h"
#include "compiler/passes/merge_updates.h"
#include "compiler/passes/multiply_logs.h"
#include "compiler/passes/order_additions.h"
#include "compiler/passes/parallelize_loops.h"
#include "compiler/passes/partially_evaluate.h"
#include "compiler/passes/pool_constants.h"
#include "compiler/passes/prepare_derivatives.h"
#include "compiler/passes/promote_loop_carried_loads.h"
#include "compiler/passes/remove_dead_code.h"
#include "compiler/passes/remove_dead_stores.h"
#include "compiler/passes/scalarize_buffers.h"
#include "compiler/passes/select_math_algorithms.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/split_sums.h"
#include "compiler/passes/strip_derivatives.h"
#include "compiler/passes/tabulate.h"
#include "compiler/passes/vectorize.h"
#include "compiler/pipeline.h"
#include "ppc/files.h"
#include "tests/optimizer/ir_parser.h"

namespace ppc::test {
namespace {

using ModulePass = std::function<void(ir::Module&)>;

template <class Pass, class... Arguments>
ModulePass bind_to_entry(Pass pass, Arguments... arguments) {
  return [=](ir::Module& module) { pass(module.entry(), arguments...); };
}

bool run_static_code(ir::Module module) {
  abi::Context context;
  return compile(std::move(module), {.optimize = false}).run(context, nullptr) == abi::Status::Ok;
}

const std::map<std::string, ModulePass> kPasses{
    {"assume_finite", bind_to_entry(assume_finite, 0)},
    {"coalesce_loops", bind_to_entry(coalesce_loops)},
    {"collapse_rows", collapse_rows},
    {"differentiate_forward",
     [](ir::Module& module) { std::ignore = differentiate_forward(module, 0, {0, 1}); }},
    {"differentiate_reverse", [](ir::Module& module) { differentiate_reverse(module, Sweeps::Interleaved); }},
    {"distribute_loops", bind_to_entry(distribute_loops)},
    {"fuse_loops", bind_to_entry(fuse_loops)},
    {"hoist_invariants", bind_to_entry(hoist_invariants)},
    {"if_convert", bind_to_entry(if_convert)},
    {"infer_tolerances", infer_tolerances},
    {"merge_updates", bind_to_entry(merge_updates)},
    {"multiply_logs", bind_to_entry(multiply_logs)},
    {"order_additions", bind_to_entry(order_additions, Cells::Include)},
    {"parallelize_loops", parallelize_loops},
    {"partially_evaluate", [](ir::Module& module) { partially_evaluate(module, run_static_code); }},
    {"pool_constants", pool_constants},
    {"prepare_derivatives", bind_to_entry(prepare_derivatives)},
    {"promote_loop_carried_loads", bind_to_entry(promote_loop_carried_loads)},
    {"remove_dead_code", bind_to_entry(remove_dead_code)},
    {"remove_dead_stores", bind_to_entry(remove_dead_stores)},
    {"scalarize_buffers", bind_to_entry(scalarize_buffers)},
    {"select_math_algorithms", select_math_algorithms},
    {"simplify", bind_to_entry(simplify, Unrolling::ShortLoops)},
    {"split_sums", bind_to_entry(split_sums)},
    {"strip_derivatives", bind_to_entry(strip_derivatives)},
    {"tabulate", bind_to_entry(tabulate)},
    {"vectorize", bind_to_entry(vectorize, 4)},
};

const std::filesystem::path kSourceDirectory = PPC_SOURCE_DIR;
constexpr std::string_view kPrepareMarker = "prepare: ";
constexpr std::string_view kInputMarker = "--- input\n";
constexpr std::string_view kExpectedMarker = "--- expected\n";

/// Formats the globals from index `first_global` on, and the functions.
std::string format_module(const ir::Module& module, std::size_t first_global) {
  std::string text;
  for (std::size_t k = first_global; k < module.globals.size(); ++k) {
    const ir::Array& array = *module.globals[k];
    text +=
        array.type() == ir::Type::Real
            ? fmt::format("data{}: real = {:.10}\n", k, fmt::join(std::span(array.reals(), array.size), " "))
            : fmt::format("data{}: int = {}\n", k, fmt::join(std::span(array.integers(), array.size), " "));
  }
  return text + ir::to_string(module);
}

struct GoldenResult {
  std::string file_contents;  ///< The file, with the actual output as its expected part.
  bool changes_ir = false;
};

GoldenResult run_golden_file(const std::string& pass, const std::string& contents) {
  const std::string head = contents.substr(0, contents.find(kExpectedMarker));
  ir::Module module = parse_ir(head.substr(head.find(kInputMarker) + kInputMarker.size()));
  if (const std::size_t marker = head.find(kPrepareMarker); marker != std::string::npos) {
    const std::size_t start = marker + kPrepareMarker.size();
    kPasses.at(head.substr(start, head.find('\n', start) - start))(module);
  }
  const std::size_t input_global_count = module.globals.size();
  const std::string input = format_module(module, input_global_count);
  kPasses.at(pass)(module);
  for (const ir::Function& function : module.functions) ir::verify(function, pass);
  const std::string output = format_module(module, input_global_count);
  return {fmt::format("{}{}{}", head, kExpectedMarker, output), output != input};
}

std::filesystem::directory_iterator list_golden_files(const std::string& pass) {
  return std::filesystem::directory_iterator(kSourceDirectory / "tests/optimizer/golden" / pass);
}

}  // namespace

TEST_CASE("each pass gives the expected IR") {
  for (const auto& entry : kPasses) {
    const std::string& pass = entry.first;
    bool changes_ir = false;
    for (const std::filesystem::path& file : list_golden_files(pass)) {
      INFO(file.string());
      const std::string expected = read_text(file);
      const GoldenResult actual = run_golden_file(pass, expected);
      CHECK(actual.file_contents == expected);
      changes_ir |= actual.changes_ir;
    }
    CHECK_MESSAGE(changes_ir, "no golden test shows an effect of ", pass);
  }
}

TEST_CASE("each pass has golden tests") {
  const std::set<std::string> analyses{"binding_times", "known_values"};
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(kSourceDirectory / "compiler/passes")) {
    const std::string name = file.stem();
    if (file.extension() == ".h") CHECK_MESSAGE((kPasses.contains(name) || analyses.contains(name)), name);
  }
}

TEST_CASE("update the golden files" * doctest::skip()) {
  for (const auto& entry : kPasses) {
    for (const std::filesystem::path& file : list_golden_files(entry.first)) {
      const GoldenResult actual = run_golden_file(entry.first, read_text(file));
      REQUIRE((std::ofstream(file) << actual.file_contents << std::flush).good());
    }
  }
}

}  // namespace ppc::test
