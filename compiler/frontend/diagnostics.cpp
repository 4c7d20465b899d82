#include "compiler/frontend/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "compiler/frontend/limits.h"
#include "ppc/error.h"
#include "support/ascii.h"

namespace ppc::frontend {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours cost 2 each, and a change of case 1.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cell = table[i][j];
      if (i == 0 || j == 0) {
        cell = 2 * (i + j);
        continue;
      }
      const int change = a[i - 1] == b[j - 1]                                     ? 0
                         : ascii::to_lower(a[i - 1]) == ascii::to_lower(b[j - 1]) ? 1
                                                                                  : 2;
      cell = std::min({table[i - 1][j] + 2, table[i][j - 1] + 2, table[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cell = std::min(cell, table[i - 2][j - 2] + 2);
      }
    }
  }
  return table.back().back();
}

}  // namespace

void fail(const SourceSpan& span, std::string_view message, std::string_view help) {
  throw_error_at(DiagnosticCode::Program, span, std::string(message), std::string(help));
}

void fail_unsupported(const SourceSpan& span, std::string_view feature) {
  throw_error_at(DiagnosticCode::Unsupported, span, fmt::format("ppc does not support {}", feature));
}

void fail_nested_too_deeply(const SourceSpan& span) {
  throw_error_at(
      DiagnosticCode::Limit, span,
      fmt::format("this is too long or too deeply nested: the limit is {} levels", kMaxNestingDepth),
      "split it into several statements");
}

std::string suggest(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr std::size_t kMaxNameLength = 100;
  if (name.size() > kMaxNameLength) return {};
  std::size_t best_distance =
      std::max<std::size_t>(name.size() / 3 * 2, 1) + 1;  // One edit in three letters.
  std::string_view nearest;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() > 2 * name.size()) continue;
    const std::size_t distance = edit_distance(name, candidate);
    if (distance == 0 || distance >= best_distance) continue;
    best_distance = distance;
    nearest = candidate;
  }
  return nearest.empty() ? "" : fmt::format("did you mean `{}`?", nearest);
}

}  // namespace ppc::frontend
