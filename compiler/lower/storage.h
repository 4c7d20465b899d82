// What outlives the `prepare` module: the values of data and transformed data, and the sizes of everything.
#pragma once
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/frontend/ast.h"
#include "compiler/ir/array.h"

namespace ppc::lower {

/// Represents a missing int in the data, as NaN does a missing real. No input has this value.
inline constexpr std::int64_t kMissingInteger = INT64_MIN;

/// A variable declared at the top of a block, or one innermost field of it if it holds tuples.
struct Field {
  std::string name;  ///< `y`, or `pair.2`.
  ast::Type type;    ///< With the axes of the arrays around the tuples first.
  std::size_t index = 0;
  std::size_t first_size = 0;           ///< The index of its first size in `Storage::sizes`.
  std::shared_ptr<ir::Array> elements;  ///< Null except for data and transformed data.
  /// For a real parameter that completes data, the offsets of the missing elements in the standard layout.
  std::shared_ptr<ir::Array> missing_positions;

  /// Returns the index of the rank of a parameter's unconstrained form, which is at most its own. Its sizes
  /// follow.
  [[nodiscard]] std::size_t get_unconstrained_rank_slot() const { return first_size + type.rank(); }
};

class Storage {
 public:
  static constexpr std::size_t kDimensionSlot = 0;

  explicit Storage(const ast::Program& program);

  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  [[nodiscard]] std::span<const Field> fields(const ast::Variable& variable) const;
  [[nodiscard]] const std::shared_ptr<ir::Array>& sizes() const { return sizes_; }

  // These need `prepare` to have run.
  void freeze(ir::Array::State state);
  [[nodiscard]] std::span<const std::int64_t> shape(const Field& field) const;
  /// Returns the shape of a parameter's unconstrained form, which is empty for an integer parameter.
  [[nodiscard]] std::span<const std::int64_t> get_unconstrained_shape(const Field& field) const;
  /// The number of unconstrained coordinates.
  [[nodiscard]] std::int64_t dimension() const { return sizes_->integers()[kDimensionSlot]; }

  /// The elements of all integer parameters are called the states, and are in the order of their columns.
  [[nodiscard]] bool has_states() const { return has_states_; }
  [[nodiscard]] const std::shared_ptr<ir::Array>& get_lower_states() const { return lower_states_; }
  [[nodiscard]] const std::shared_ptr<ir::Array>& get_upper_states() const { return upper_states_; }

  [[nodiscard]] bool has_imputed_data() const { return has_imputed_data_; }

 private:
  bool has_states_ = false;
  bool has_imputed_data_ = false;
  std::shared_ptr<ir::Array> lower_states_ = std::make_shared<ir::Array>(ir::Type::Int);
  std::shared_ptr<ir::Array> upper_states_ = std::make_shared<ir::Array>(ir::Type::Int);
  std::vector<Field> fields_;
  std::unordered_map<const ast::Variable*, std::size_t> first_field_;
  std::shared_ptr<ir::Array> sizes_ = std::make_shared<ir::Array>(ir::Type::Int);
};

[[nodiscard]] inline bool is_integer_parameter(const ast::Variable& variable) {
  return variable.origin == ast::Origin::Parameter && variable.type.base == ast::Base::Int;
}

/// Returns the top-level declarations of `block`, in order.
[[nodiscard]] std::vector<const ast::Declaration*> declarations(const ast::Block& block);
/// Returns `name` for each leaf of a value, followed by the numbers of the tuple fields that lead to it.
[[nodiscard]] std::vector<std::string> get_leaf_names(const std::string& name, const ast::Type& type);

}  // namespace ppc::lower
