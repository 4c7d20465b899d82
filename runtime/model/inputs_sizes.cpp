#include "runtime/model/inputs_sizes.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "runtime/data/values.h"

namespace ppc::model {
namespace {

using ast::BinaryOp;

/// Returns the sizes of `value` along the first of `rank` dimensions, as far as it determines them.
std::vector<std::int64_t> get_observed_sizes(const DataValue& value, std::size_t rank) {
  if (!value.error_message.empty()) return {};
  if (value.shape.size() == rank || (value.reals.empty() && value.shape.size() < rank)) return value.shape;
  return std::vector<std::int64_t>(value.reals.size() == 1 ? rank : 0, 1);
}

std::string describe_axis(const DeclaredInput& input, std::size_t axis) {
  if (input.rank == 1) return "the size of " + input.name;
  if (input.rank == 2) return fmt::format("the {} of {}", axis == 0 ? "rows" : "columns", input.name);
  return fmt::format("size {} of {}", axis + 1, input.name);
}

/// Returns the upper bound of `input`, or null unless `input` is coded and the bound is a variable.
const ast::Variable* find_code_bound(const DeclaredInput& input, const Data& data) {
  const auto found = data.find(input.name);
  if (found == data.end() || found->second.columns.empty() || found->second.columns.front().levels.empty() ||
      !input.type->upper) {
    return nullptr;
  }
  const auto* name = std::get_if<ast::Name>(&input.type->upper->node);
  return name != nullptr ? name->variable : nullptr;
}

class SizeDeducer {
 public:
  SizeDeducer(std::span<const DeclaredInput> inputs, Data& data) : inputs_(inputs), data_(data) {
    for (const DeclaredInput& input : inputs) {
      if (input.variable->type != ast::Type{ast::Base::Int}) continue;
      const DataValue* value = find_value(input.name);
      if (value == nullptr || is_overridable(*value)) unknowns_.insert(input.variable);
    }
  }

  DeducedSizes run(const DataEncoding& encoding) && {
    // A size that is a plain variable is the most direct evidence, so it takes precedence.
    deduce_from_shapes(Sizes::Bare);
    for (const DeclaredInput& input : inputs_) deduce_from_levels(input);
    for (const DeclaredInput& input : inputs_) deduce_from_encoding(input, encoding);
    while (deduce_from_shapes(Sizes::Any)) {
    }
    return std::move(deduced_);
  }

 private:
  enum class Sizes { Bare, Any };

  [[nodiscard]] const DataValue* find_value(const std::string& name) const {
    const auto found = data_.find(name);
    return found != data_.end() ? &found->second : nullptr;
  }

  /// Returns whether a deduced size overrides `value`. A table of one row may be a list of scalars, unless it
  /// also fills a container.
  [[nodiscard]] bool is_overridable(const DataValue& value) const {
    const auto shares_table = [&](const DeclaredInput& input) {
      return input.rank > 0 && find_value(input.name) != nullptr &&
             find_value(input.name)->table == value.table;
    };
    return data::is_nonscalar_column(value) || (value.table && std::ranges::any_of(inputs_, shares_table));
  }

  bool deduce_from_shapes(Sizes filter) {
    const std::size_t initial_count = unknowns_.size();
    for (const DeclaredInput& input : inputs_) {
      const DataValue* value = find_value(input.name);
      if (value == nullptr) continue;
      const std::vector<std::int64_t> sizes = get_observed_sizes(*value, input.sizes.size());
      for (std::size_t axis = 0; axis < sizes.size() && !unknowns_.empty(); ++axis) {
        const ast::Expr& size = *input.sizes[axis];
        const bool is_bare = std::holds_alternative<ast::Name>(size.node);
        if (!is_bare && filter == Sizes::Bare) continue;
        const std::string reason = describe_axis(input, axis);
        solve(size, static_cast<double>(sizes[axis]),
              is_bare ? reason : fmt::format("{}, which is {}", reason, size.span.text()));
      }
    }
    return unknowns_.size() < initial_count;
  }

  /// Columns with different levels would give one code two meanings, so they determine nothing.
  void deduce_from_levels(const DeclaredInput& input) {
    const ast::Variable* bound = find_code_bound(input, data_);
    if (!unknowns_.contains(bound)) return;
    const std::vector<std::string>& levels = find_value(input.name)->columns.front().levels;
    for (const DeclaredInput& other : inputs_) {
      if (find_code_bound(other, data_) != bound) continue;
      for (const DataValue::Column& column : find_value(other.name)->columns) {
        if (column.levels != levels) return;
      }
    }
    solve(*input.type->upper, static_cast<double>(levels.size()), "the levels of " + input.name);
    deduced_.at(bound->name).is_from_levels = true;
  }

  void deduce_from_encoding(const DeclaredInput& input, const DataEncoding& encoding) {
    const auto stored = encoding.sizes.find(input.name);
    if (stored == encoding.sizes.end() || unknowns_.erase(input.variable) == 0) return;
    assign_size(input.name, static_cast<double>(stored->second), "the levels of the fit");
    deduced_.at(input.name).is_from_levels = true;
  }

  /// Evaluates sums, differences and products of the known ints.
  [[nodiscard]] std::optional<double> evaluate(const ast::Expr& expr) const {
    if (const auto* literal = std::get_if<ast::IntLiteral>(&expr.node)) return literal->value;
    if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
      const DataValue* value = unknowns_.contains(name->variable) ? nullptr : find_value(name->name);
      if (value == nullptr || !value->error_message.empty() || value->reals.size() != 1) return std::nullopt;
      return value->reals.front();
    }
    const auto* binary = std::get_if<ast::Binary>(&expr.node);
    if (binary == nullptr) return std::nullopt;
    const std::optional<double> left = evaluate(*binary->left);
    const std::optional<double> right = evaluate(*binary->right);
    if (!left || !right) return std::nullopt;
    switch (binary->op) {
      case BinaryOp::Add: return *left + *right;
      case BinaryOp::Subtract: return *left - *right;
      case BinaryOp::Multiply: return *left * *right;
      default: return std::nullopt;
    }
  }

  /// Assigns the only unknown variable in `expr`, if exactly one integer makes `expr` equal `target`.
  void solve(const ast::Expr& expr, double target, const std::string& reason) {
    if (!(std::abs(target) < 0x1p53) || target != std::floor(target)) return;
    if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
      if (unknowns_.erase(name->variable) > 0) assign_size(name->name, target, reason);
      return;
    }
    const auto* binary = std::get_if<ast::Binary>(&expr.node);
    if (binary == nullptr) return;
    const std::optional<double> left = evaluate(*binary->left);
    const std::optional<double> known = left ? left : evaluate(*binary->right);
    if (!known) return;
    const ast::Expr& unknown = left ? *binary->right : *binary->left;
    if (binary->op == BinaryOp::Add) solve(unknown, target - *known, reason);
    if (binary->op == BinaryOp::Subtract) solve(unknown, left ? *known - target : target + *known, reason);
    if (binary->op == BinaryOp::Multiply) solve(unknown, target / *known, reason);
  }

  void assign_size(const std::string& name, double size, const std::string& reason) {
    DataValue& value = data_[name];
    DeducedSize& deduced = deduced_[name] = {reason};
    if (value.table)
      deduced.overridden = {.origin = value.origin, .columns = value.columns, .table = value.table};
    value = {.reals = {size}};
  }

  std::span<const DeclaredInput> inputs_;
  Data& data_;
  std::set<const ast::Variable*> unknowns_;
  DeducedSizes deduced_;
};

}  // namespace

DeducedSizes deduce_sizes(std::span<const DeclaredInput> inputs, Data& data, const DataEncoding& encoding) {
  return SizeDeducer(inputs, data).run(encoding);
}

std::optional<std::string> find_code_conflict(std::span<const DeclaredInput> inputs, const Data& data) {
  const ast::Variable* bound = find_code_bound(inputs.back(), data);
  if (bound == nullptr) return std::nullopt;
  struct FirstUse {
    std::size_t code;
    std::string_view column;
  };
  const auto format_conflict = [&](const std::string& conflict) {
    return fmt::format("{}, though both count up to {}; give them the same levels", conflict, bound->name);
  };
  std::map<std::string_view, FirstUse> seen;
  std::vector<const DataValue::Column*> columns;
  for (const DeclaredInput& input : inputs) {
    if (find_code_bound(input, data) != bound) continue;
    for (const DataValue::Column& column : data.at(input.name).columns) {
      columns.push_back(&column);
      for (std::size_t code = 1; code <= column.levels.size(); ++code) {
        const auto& [level, first] =
            *seen.try_emplace(column.levels[code - 1], FirstUse{code, column.name}).first;
        if (first.code == code || &input != &inputs.back()) continue;
        return format_conflict(fmt::format(R"("{}" has the code {} in {} but {} in {})", level, first.code,
                                           first.column, code, column.name));
      }
    }
  }
  // If the columns together have more levels than the bound, they must be unrelated scales of equal length.
  const auto given = data.find(bound->name);
  if (given == data.end() || given->second.reals.size() != 1 ||
      given->second.reals[0] < static_cast<double>(seen.size()))
    return std::nullopt;
  const DataValue::Column& last = *columns.back();
  for (const DataValue::Column* other : columns) {
    const auto [last_level, other_level] = std::ranges::mismatch(last.levels, other->levels);
    if (last_level == last.levels.end() || other_level == other->levels.end()) continue;
    return format_conflict(fmt::format(R"(the code {} is "{}" in {} but "{}" in {})",
                                       last_level - last.levels.begin() + 1, *other_level, other->name,
                                       *last_level, last.name));
  }
  return std::nullopt;
}

std::optional<std::string> find_dropped_row_conflict(std::span<const DeclaredInput> inputs,
                                                     const DeclaredInput& input, const Data& data) {
  const DataValue& value = data.at(input.name);
  for (const DeclaredInput& other : inputs) {
    const auto found = data.find(other.name);
    if (other.rank == 0 || found == data.end()) continue;
    const DataValue& column = found->second;
    if (!column.table || column.table->dropped_row_count == 0) continue;
    const std::string_view row_count = other.sizes.front()->span.text();
    const auto is_row_count = [&](const ast::Expr* size) { return size->span.text() == row_count; };
    const bool is_parallel = value.table != column.table && std::ranges::any_of(input.sizes, is_row_count);
    if (!is_parallel && input.upper_bound != row_count) continue;
    return fmt::format(
        "{} has the {} {}, so it would no longer match the rows of {} once the incomplete ones are dropped",
        input.name, is_parallel ? "size" : "upper bound", row_count, column.origin);
  }
  return std::nullopt;
}

}  // namespace ppc::model
