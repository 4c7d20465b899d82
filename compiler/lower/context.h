// The state of lowering, from the widest scope to the narrowest: a module, an IR function, a call, a body.
#pragma once
#include <functional>
#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>

#include "compiler/lower/lower.h"
#include "compiler/lower/tensor.h"

namespace ppc::lower {

class Message;

/// A module under construction.
struct Unit {
  /// A recursive function, whether it drops constants, its derivative order, and which arguments are data.
  using Instance = std::tuple<const ast::Function*, bool, int, std::vector<bool>>;

  const Storage& storage;
  Options options;
  Lowered output;
  std::map<Instance, int> instances;
  std::int64_t operations = 0;  ///< Instructions and inlined calls so far.
};

/// Builds one function of a module.
class Emitter : public ir::Builder {
 public:
  Emitter(Unit& unit, ir::Function& function) : Builder(function), unit(unit) {}

  /// Builds into a block that is not part of the function, until it is given to `splice`.
  [[nodiscard]] ir::Block build_detached(const std::function<void()>& build);
  void splice(const ir::Block& instructions);
  [[nodiscard]] ir::Value global(const std::shared_ptr<ir::Array>& array);

  /// Throws `Error` once the module is too large to compile in reasonable time, or too deep for the stack.
  void count_operation();

  Unit& unit;
  ir::Value target = nullptr;          ///< The cell that `target +=` adds to.
  ir::Value earlier_target = nullptr;  ///< What callers have added to cells of their own, if anything.
  /// The site that instructions without one of their own get, if they will be traced into a circuit.
  std::int64_t statement_site = abi::kNoSite;

 protected:
  ir::Value append(ir::Inst* inst) override;
};

/// The settings under which code is lowered. A lazy value keeps a copy for when it is read.
struct Context {
  Emitter& b;
  SourceSpan span;            ///< The location in the user's source to which a failure is attributed.
  std::string_view function;  ///< The library function called there, if this is inside it.
  bool in_library = false;
  bool drop_constants = false;
  int derivative_order = 0;
  int call_depth = 0;
  int density_depth = 0;  ///< The number of calls of densities that are being inlined.

  /// Returns a copy at another location. Inside the library the location stays that of the user's call.
  [[nodiscard]] Context at(const SourceSpan& location) const;
  [[nodiscard]] bool explains() const { return b.unit.options.explain; }

  /// Adds a site for this location to the table, and returns its index.
  [[nodiscard]] std::int64_t site(const Message* message = nullptr) const;
  /// Fails unless `condition` holds. `describe` is called only if the module explains its failures.
  void check(ir::Value condition, abi::Status failure, const std::function<void(Message&)>& describe) const;
  /// Emits a fatal check that two containers have the same shape.
  void check_same_shape(const Tensor& first, const Tensor& second) const;
  /// Emits a fatal check that `size` is between 0 and the limit, and returns it with a nonnegative range.
  [[nodiscard]] ir::Value checked_size(const Tensor& size) const;
  /// Emits a fatal check of the element count of `shape`. Allocation checks it too, but a lazy container is
  /// never allocated.
  void check_element_count(const Indices& shape) const;
};

/// A value, and whether it is data by declaration. Terms that read only data are constants.
struct Operand {
  Leaves leaves;
  bool is_data = false;
};

/// One lowering of a function's body, or of the program's blocks.
struct Frame {
  Context context;
  bool locals_are_data = false;
  std::unordered_map<const ast::Variable*, Operand> variables;

  /// Binds `variable` to `operand`. A user variable also labels the value for messages.
  void bind(const ast::Variable& variable, Operand operand);
};

}  // namespace ppc::lower
