// Writes docs/functions.md from the library's sources, and tests that the page is current.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "compiler/frontend/higher_order.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/library.h"
#include "tests/frontend/support.h"

namespace ppc::test {
namespace {

using namespace frontend;
using ast::Function;

constexpr const char* kPage = PPC_SOURCE_DIR "/docs/functions.md";
constexpr std::string_view kRefreshCommand =
    "ninja -C build ppc_tests && build/ppc_tests --no-skip -tc='write the function list'";

constexpr std::string_view kIntroduction = R"(# Functions

Every function that a model can call. This page is generated from the sources; refresh it with

```sh
{}
```

| Notation | Meaning |
|---|---|
| `reals` | A `real`, `vector`, `row_vector` or `array[] real`. Containers must have one length. A density sums over them, a `_cdf` multiplies, and an `_rng` returns an array. |
| `ints` | An `int` or `array[] int`, likewise. |
| `vector/matrix` | Either type. |
| element-wise | Any argument may be a container, of any depth. Containers must have one shape, which the result takes. |

An `int` may stand wherever a `real` is declared. Each `_lpdf` or `_lpmf` function also gives a `_lupdf` or
`_lupmf` form and a `~` statement.
)";

/// Returns a `///` comment as one table cell.
std::string format_table_cell(std::string_view comment) {
  std::istringstream words{std::string(comment)};
  std::string cell;
  for (std::string word; words >> word;) {
    if (word == "///") continue;
    if (!cell.empty()) cell += ' ';
    for (const char c : word) cell += c == '|' || c == '*' ? std::string{'\\', c} : std::string{c};
  }
  return cell;
}

/// Returns one signature if `overloads` are the Cartesian product of some argument types.
std::optional<std::string> merge_signatures(const Overloads& overloads) {
  const Function& first = *overloads.front();
  if (first.broadcast == Function::Broadcast::Vectorized) return std::nullopt;
  std::size_t combinations = 1;
  std::string arguments;
  for (std::size_t i = 0; i < first.arguments.size(); ++i) {
    std::vector<ast::Type> seen;
    arguments += fmt::format("{}{}", i == 0 ? "" : ", ", first.arguments[i]->data_only ? "data " : "");
    for (const Function* overload : overloads) {
      const ast::Type& type = overload->arguments[i]->type;
      if (overload->result != first.result) return std::nullopt;
      if (std::ranges::contains(seen, type)) continue;
      arguments += (seen.empty() ? "" : "/") + to_string(type);
      seen.push_back(type);
    }
    arguments += " " + first.arguments[i]->name;
    combinations *= seen.size();
  }
  if (combinations != overloads.size()) return std::nullopt;
  return fmt::format("{} {}({})", to_string(first.result), first.name, arguments);
}

std::string format_signatures(const Overloads& overloads) {
  std::map<std::pair<std::string, std::uint32_t>, Overloads> by_definition;
  for (const Function* overload : overloads)
    by_definition[{overload->span.file->name, overload->span.file->first_line}].push_back(overload);
  std::string cell;
  for (const auto& [location, group] : by_definition) {
    const bool elementwise = group.front()->broadcast == Function::Broadcast::Elementwise;
    const auto add = [&](const std::string& signature) {
      cell +=
          fmt::format("{}`{}`{}", cell.empty() ? "" : "<br>", signature, elementwise ? ", element-wise" : "");
    };
    if (const std::optional<std::string> merged = merge_signatures(group)) {
      add(*merged);
    } else {
      for (const Function* overload : group) add(format_signature(*overload));
    }
  }
  return cell;
}

std::string format_function_list() {
  std::string page = fmt::format(kIntroduction, kRefreshCommand);
  page += "\n## Sizes and views\n\n| Function | Takes |\n|---|---|\n";
  for (const Intrinsic& intrinsic : intrinsics()) {
    if (!intrinsic.library_only) page += fmt::format("| `{}` | {} |\n", intrinsic.name, intrinsic.takes);
  }
  page +=
      "\n## Functions that take a function\n\nThe arguments `...` are passed on to `f`. `reduce_sum` slices "
      "an array of any type.\n\n";
  for (const HigherOrder& function : higher_order_functions())
    page += fmt::format("- {}\n", describe(function));

  std::map<std::string, Overloads> by_name;
  for (const Function* function : public_library_functions()) by_name[function->name].push_back(function);
  std::map<std::string, std::string> rows_by_file;
  for (const auto& [name, overloads] : by_name) {
    rows_by_file[overloads.front()->span.file->name] += fmt::format(
        "| {} | {} |\n", format_signatures(overloads), format_table_cell(Library::standard().comment(name)));
  }
  for (const auto& [path, rows] : rows_by_file) {
    std::string title = std::filesystem::path(path).lexically_relative("stdlib").replace_extension();
    std::ranges::replace(title, '_', ' ');
    page += fmt::format("\n## [{}](../{})\n\n| Signatures | Meaning |\n|---|---|\n{}", title, path, rows);
  }
  return page;
}

TEST_CASE("the function list is current") {
  std::ostringstream page;
  page << std::ifstream(kPage).rdbuf();
  const bool is_current = page.str() == format_function_list();
  CHECK_MESSAGE(is_current, "refresh docs/functions.md with: ", kRefreshCommand);
}

TEST_CASE("write the function list" * doctest::skip()) {
  std::ofstream page(kPage);
  CHECK((page << format_function_list()).flush().good());
}

}  // namespace
}  // namespace ppc::test
