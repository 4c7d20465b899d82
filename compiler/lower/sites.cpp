#include "compiler/lower/sites.h"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "compiler/lower/tensor.h"
#include "ppc/error.h"

namespace ppc::lower {
namespace {

std::string format_value(double x, bool exact) {
  if (std::isnan(x)) return "nan";
  return exact ? fmt::format("{}", x) : fmt::format("{:g}", x);
}

/// What remains of one leaf once its leading indices are fixed.
struct Cursor {
  const abi::Span* span = nullptr;
  const abi::Slot* sizes = nullptr;
  std::int64_t index = 0;  ///< The index of the subarray, among all subarrays of this depth.

  [[nodiscard]] Cursor part(std::int64_t k) const { return {span, sizes + 1, index * sizes->integer + k}; }
};

template <class Format>
std::string format_list(std::int64_t count, Format format_part) {
  std::string text = "[";
  for (std::int64_t k = 0; k < count; ++k) text += (k > 0 ? "," : "") + format_part(k);
  return text + "]";
}

std::string format_value(const ast::Type& type, int depth, std::span<const Cursor> leaves) {
  const Cursor& first = leaves.front();
  if (type.base == ast::Base::Matrix && depth == type.array_rank) {
    const std::int64_t rows = first.sizes[0].integer;
    const std::int64_t cols = first.sizes[1].integer;
    const double* matrix = first.span->reals() + first.index * rows * cols;
    return format_list(rows, [&](std::int64_t i) {
      return format_list(cols, [&](std::int64_t j) { return format_value(matrix[j * rows + i], false); });
    });
  }
  if (depth < type.rank()) {
    return format_list(first.sizes->integer, [&](std::int64_t k) {
      std::vector<Cursor> parts;
      for (const Cursor& leaf : leaves) parts.push_back(leaf.part(k));
      return format_value(type, depth + 1, parts);
    });
  }
  if (type.base == ast::Base::Int) return std::to_string(first.span->integers()[first.index]);
  if (type.base != ast::Base::Tuple) return format_value(first.span->reals()[first.index], false);
  std::vector<std::string> fields;
  for (const ast::Type& field : type.fields) {
    fields.push_back(format_value(field, 0, leaves.first(get_leaf_types(field).size())));
    leaves = leaves.subspan(get_leaf_types(field).size());
  }
  return fmt::format("({})", fmt::join(fields, ","));
}

/// A line is formatted in one step that cannot be cancelled. Empty subarrays take memory too.
void check_printable(std::span<const abi::Slot> sizes) {
  constexpr double kMaxElementCount = 10'000'000;
  double parts = 1;
  for (const abi::Slot size : sizes) {
    parts *= static_cast<double>(size.integer);
    if (parts > kMaxElementCount)
      throw std::length_error(
          fmt::format("a container to print is past the limit of {} elements", kMaxElementCount));
  }
}

std::string format_placeholder(const Site::Placeholder& placeholder, const abi::Slot*& values) {
  if (placeholder.type.is_scalar()) {
    const abi::Slot slot = *values++;
    return placeholder.type.base == ast::Base::Int ? std::to_string(slot.integer)
                                                   : format_value(slot.real, placeholder.exact);
  }
  std::vector<Cursor> leaves;
  for (const ast::Type& leaf : get_leaf_types(placeholder.type)) {
    check_printable({values + 1, static_cast<std::size_t>(leaf.rank())});
    leaves.push_back({values->span, values + 1});
    values += 1 + leaf.rank();
  }
  return format_value(placeholder.type, 0, leaves);
}

}  // namespace

std::string Site::fill(const abi::Slot* values) const {
  std::string line;
  for (const auto& part : text) {
    const auto* placeholder = std::get_if<Placeholder>(&part);
    line += placeholder != nullptr ? format_placeholder(*placeholder, values) : std::get<std::string>(part);
  }
  return line;
}

Diagnostic describe_failure(const Sites& sites, const abi::Context& context) {
  const std::string reported = context.message.empty() ? "evaluation failed" : context.message;
  if (context.failed_site == abi::kNoSite) return {.code = DiagnosticCode::Evaluation, .message = reported};
  const Site& site = sites[context.failed_site];
  const std::string cause = site.text.empty() ? reported : site.fill(context.failure_values.data());
  return make_diagnostic(Severity::Error, DiagnosticCode::Evaluation, site.span,
                         site.function.empty() ? cause : fmt::format("in {}, {}", site.function, cause));
}

}  // namespace ppc::lower
