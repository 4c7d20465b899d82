#pragma once
#include <optional>
#include <unordered_set>
#include <vector>

#include "compiler/ir/walk.h"

namespace ppc {

/// The facts at the insertion point of a function that is being built in program order: the available
/// expressions, the known conditions, and the contents of buffers.
class KnownValues {
 public:
  /// Facts that are recorded between these two calls are discarded by `leave_block`.
  void enter_block();
  void leave_block();

  /// Returns an earlier instruction with the same operation and operands, or else records and returns `inst`.
  /// The earlier instruction keeps the stricter of the two tolerances.
  ir::Value intern(ir::Inst* inst);

  void assume(ir::Value condition, bool holds);
  [[nodiscard]] std::optional<bool> get_truth(ir::Value condition) const { return truths_(condition); }

  /// Returns the element's value, or null if it is unknown.
  [[nodiscard]] ir::Value get_element(ir::Value buffer, ir::Value index) const;
  void record_fill(ir::Value buffer, ir::Value value);
  void record_load(ir::Value buffer, ir::Value index, ir::Value value);
  /// A null `value` makes the element unknown.
  void record_store(ir::Value buffer, ir::Value index, ir::Value value);
  void invalidate(ir::Value buffer);

 private:
  struct Contents {
    std::vector<std::pair<ir::Value, ir::Value>> elements;
    ir::Value default_value = nullptr;  ///< The value of each element that is not listed.
    int saved_in_scope = -1;            ///< The id of the scope that holds the previous contents.
  };
  struct Scope {
    int id = 0;
    std::vector<ir::Inst*> computed;
    std::vector<ir::Value> conditions;
    std::vector<std::pair<ir::Value, Contents>> contents;
  };
  struct Hash {
    std::size_t operator()(const ir::Inst* inst) const;
  };
  struct Equal {
    bool operator()(const ir::Inst* a, const ir::Inst* b) const;
  };

  Contents& get_mutable_contents(ir::Value buffer);

  std::unordered_set<ir::Inst*, Hash, Equal> computed_;
  ir::InstMap<std::optional<bool>> truths_;
  ir::InstMap<Contents> contents_;
  std::vector<Scope> scopes_{1};
  int scope_count_ = 0;
};

}  // namespace ppc
