#include "compiler/factors/emit_schedule.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <ranges>

#include "compiler/factors/emit_subroutine.h"
#include "compiler/ir/table.h"

namespace ppc::factors {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

class ScheduleEmitter {
 public:
  ScheduleEmitter(ir::Module& module, const Circuit& circuit, const Schedule& schedule, const Slice& slice)
      : module_(module), b_(module.entry()), circuit_(circuit), schedule_(schedule), slice_(slice) {
    storage_.slots.resize(circuit.size());
    std::int64_t slot_count = 0;
    bool has_calls = false;
    for (const Row& row : schedule.loops | std::views::join) {
      if (row.stored == kNoNode) continue;
      const bool is_call = circuit.get_operator(row.stored).kind == NodeKind::Call;
      storage_.slots[row.stored] = slot_count;
      slot_count += is_call ? circuit.get_subroutine(row.stored).count_results() : 1;
      has_calls |= is_call;
    }
    storage_.buffer = b_.alloc(Type::Real, b_.integer(std::max<std::int64_t>(slot_count, 1)),
                               has_calls ? b_.real(0) : nullptr);
  }

  NodeStorage run() && {
    for (const Schedule::Loop& loop : schedule_.loops) emit_loop(loop);
    return std::move(storage_);
  }

 private:
  /// The rows of one shape within a loop.
  struct Group {
    std::span<const Row> loop;
    std::vector<std::int64_t> members;  ///< Indices into `loop`.
    Value index = nullptr;              ///< The current iteration.
  };

  void emit_loop(const Schedule::Loop& loop) {
    std::map<std::int32_t, std::vector<std::int64_t>> members_by_shape;
    for (std::int64_t k = 0; k < std::ssize(loop); ++k) members_by_shape[loop[k].shape].push_back(k);
    std::vector<Group> groups;
    groups.reserve(members_by_shape.size());
    for (auto& [shape, members] : members_by_shape) groups.push_back({loop, std::move(members)});
    std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.members.size(); });

    const auto emit_iteration = [&](Value index) {
      for (Group& group : groups) group.index = index;
      if (groups.size() == 1) return emit_row(groups[0]);
      std::vector<std::int64_t> selectors(loop.size());
      for (std::int64_t k = 0; k < std::ssize(groups); ++k) {
        for (const std::int64_t member : groups[k].members) selectors[member] = k;
      }
      emit_cases(groups, 0, b_.load(create_table(module_, Type::Int, selectors), index));
    };
    loop.size() == 1 ? emit_iteration(b_.integer(0)) : b_.loop(b_.integer(std::ssize(loop)), emit_iteration);
  }

  void emit_cases(std::span<const Group> groups, std::int64_t first, Value selector) {
    if (first + 1 == std::ssize(groups)) return emit_row(groups[first]);
    b_.branch(
        b_.eq(selector, b_.integer(first)), [&] { emit_row(groups[first]); },
        [&] { emit_cases(groups, first + 1, selector); });
  }

  [[nodiscard]] Scalar get_cell(const Group& group, std::int64_t member, std::size_t column) const {
    return schedule_.columns[group.loop[member].first_column + column];
  }

  [[nodiscard]] std::int64_t get_slot(NodeId node) const {
    const Operator& function = circuit_.get_operator(node);
    if (function.kind != NodeKind::Result) return storage_.slots[node];
    return storage_.slots[circuit_.get_operands(node)[0].node] + function.index;
  }

  /// Returns the bits of a constant, or the slot of a node.
  [[nodiscard]] std::int64_t encode(Scalar cell) const {
    return cell.is_constant() ? cell.bits : get_slot(cell.node);
  }

  /// Returns a table with the element `get_bits(member, k)` at `member + k * row count`.
  Value create_columns(const Group& group, Type type, std::int64_t column_count, auto&& get_bits) {
    std::vector<std::int64_t> elements;
    for (std::int64_t k = 0; k < column_count; ++k) {
      elements.resize(elements.size() + group.loop.size(), get_bits(group.members[0], k));
      for (const std::int64_t member : group.members)
        elements[member + k * group.loop.size()] = get_bits(member, k);
    }
    return create_table(module_, ir::get_widened_type(type), elements);
  }

  Value load_column(const Group& group, Value table, Value column, Type type) {
    return b_.load_narrowed(table, b_.add(group.index, b_.mul(column, b_.integer(std::ssize(group.loop)))),
                            type);
  }

  /// Emits the current row's entry in a column. Only an irregular column needs a table.
  Value emit_column(const Group& group, std::size_t column, Type type) {
    const auto get_bits = [&](std::int64_t member, std::int64_t = 0) {
      return encode(get_cell(group, member, column));
    };
    const std::int64_t first = group.members.front();
    const std::int64_t last = group.members.back();
    const bool can_be_affine = type == Type::Int && last > first &&
                               std::abs(get_bits(first)) < abi::kMaxElements &&
                               std::abs(get_bits(last)) < abi::kMaxElements;
    const std::int64_t stride = can_be_affine ? (get_bits(last) - get_bits(first)) / (last - first) : 0;
    const auto is_affine = [&](std::int64_t member) {
      return get_bits(member) == get_bits(first) + stride * (member - first);
    };
    if (!std::ranges::all_of(group.members, is_affine))
      return load_column(group, create_columns(group, type, 1, get_bits), b_.integer(0), type);
    if (stride == 0) return b_.function().constant(type, get_bits(first));
    return b_.add(b_.mul(group.index, b_.integer(stride)), b_.integer(get_bits(first) - stride * first));
  }

  Value emit_load(const Group& group, std::size_t column, Type type) {
    const Value slot = emit_column(group, column, Type::Int);
    const auto known = slot->is_constant() ? scalars_.find(slot->integer) : scalars_.end();
    return known != scalars_.end() ? known->second
                                   : convert_from_real(b_, b_.load(storage_.buffer, slot), type);
  }

  Value emit_polynomial(const Group& group, std::size_t column, std::int64_t degree, Value x) {
    const Value ratios = create_columns(group, Type::Real, degree, [&](std::int64_t member, std::int64_t k) {
      return get_cell(group, member, column + degree - 1 - k).bits;
    });
    // The derivative is computed alongside the value, so reverse mode saves nothing.
    const Value argument = b_.apply(Op::Derived, {x});
    const Value value = b_.cell(b_.real(1));
    const Value derivative = b_.cell(b_.real(0));
    b_.loop(b_.integer(degree), [&](Value k) {
      const Value ratio = load_column(group, ratios, k, Type::Real);
      const Value factor = b_.mul(ratio, argument);
      const auto multiply = [&](Value a, Value cell) {
        return b_.mul(a, b_.get(cell), ir::Tolerance::Absolute);
      };
      b_.set(derivative, b_.add(multiply(factor, derivative), multiply(ratio, value)));
      b_.set(value, b_.add(multiply(factor, value), b_.real(1)));
    });
    return b_.apply(Op::Derived, {b_.get(value), x, b_.get(derivative)});
  }

  void emit_call(const Group& group, std::size_t column, const Step& step) {
    // An argument is a constant in some rows and a node in others, so each has an entry in two tables.
    const auto create_argument_table = [&](std::size_t first, std::int64_t count, Type type,
                                           bool holds_slots) {
      return create_columns(group, type, count, [&](std::int64_t member, std::int64_t k) {
        const Scalar cell = get_cell(group, member, column + first + k);
        if (holds_slots) return cell.is_constant() ? -1 : get_slot(cell.node);
        return cell.is_constant() ? cell.bits : 0;
      });
    };
    const ArgumentReader read_arguments = [&](std::size_t first, std::int64_t count, Type type) {
      const Value constants = create_argument_table(first, count, type, false);
      const Value slots = create_argument_table(first, count, Type::Int, true);
      return [=, this, &group](Value k) {
        const Value slot = load_column(group, slots, k, Type::Int);
        const Value constant = load_column(group, constants, k, type);
        const Value stored = b_.load(storage_.buffer, b_.apply(Op::Max, {slot, b_.integer(0)}));
        return b_.select(b_.lt(slot, b_.integer(0)), constant, convert_from_real(b_, stored, type));
      };
    };
    const NodeId call = group.loop[group.members[0]].stored;
    emit_subroutine(b_, circuit_.get_subroutine(call), slice_, read_arguments, storage_.buffer,
                    emit_column(group, column + step.column_count - 1, Type::Int));
  }

  Value emit_computation(const Group& group, std::size_t column, const Step& step,
                         std::vector<Value> operands) {
    Value result = operands.empty() ? nullptr : operands[0];
    switch (step.function.kind) {
      case NodeKind::Copy: return result;
      case NodeKind::Sum:
        for (std::size_t k = 1; k < operands.size(); k += 2)
          result = b_.add(result, b_.mul(operands[k], operands[k + 1]));
        return result;
      case NodeKind::Maximum:
        for (const Value operand : std::span(operands).subspan(1))
          result = b_.select(b_.lt(result, operand), operand, result);
        return b_.apply(Op::Derived, {result});
      case NodeKind::Polynomial: return emit_polynomial(group, column, step.column_count, result);
      case NodeKind::Call: emit_call(group, column, step); return nullptr;
      default:
        return step.function.op == Op::Primitive ? b_.primitive(*step.function.primitive, std::move(operands))
                                                 : b_.apply(step.function.op, std::move(operands));
    }
  }

  Value emit_step(const Group& group, std::size_t column, const Step& step, std::vector<Value> operands) {
    switch (step.kind) {
      case Step::Kind::Constant: return emit_column(group, column, step.function.type);
      case Step::Kind::Input:
        if (step.function.index < 0) return b_.size(step.function.source);
        return b_.load(step.function.source, emit_column(group, column, Type::Int));
      case Step::Kind::Load: return emit_load(group, column, step.function.type);
      case Step::Kind::Compute: return emit_computation(group, column, step, std::move(operands));
      case Step::Kind::Store: {
        const Value slot = emit_column(group, column, Type::Int);
        b_.store(storage_.buffer, slot, convert_to_real(b_, operands[0]));
        if (group.loop.size() == 1) scalars_[slot->integer] = operands[0];
        return nullptr;
      }
      case Step::Kind::AddTerm:
        b_.add_to(b_.function().get_param(ir::ParamRole::LogDensity), b_.integer(0),
                  b_.mul(operands[0], operands[1]));
        return nullptr;
      case Step::Kind::Check: b_.check(operands[0], step.failure, step.site); return nullptr;
    }
    std::unreachable();
  }

  void emit_row(const Group& group) {
    std::vector<Value> values;
    std::size_t column = 0;
    for (const Step& step : schedule_.shapes[group.loop[group.members[0]].shape]) {
      std::vector<Value> operands;
      for (const std::int32_t operand : step.operands) operands.push_back(values[operand]);
      values.push_back(emit_step(group, column, step, std::move(operands)));
      column += step.column_count;
    }
  }

  ir::Module& module_;
  ir::Builder b_;
  const Circuit& circuit_;
  const Schedule& schedule_;
  const Slice& slice_;
  NodeStorage storage_;
  boost::unordered_flat_map<std::int64_t, Value> scalars_;  ///< The values of slots stored outside loops.
};

}  // namespace

NodeStorage emit_schedule(ir::Module& module, const Circuit& circuit, const Schedule& schedule,
                          const Slice& slice) {
  return ScheduleEmitter(module, circuit, schedule, slice).run();
}

}  // namespace ppc::factors
