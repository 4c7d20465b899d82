#include "compiler/factors/tracer.h"

#include <map>

#include "compiler/ir/effects.h"
#include "compiler/lower/host.h"

namespace ppc::factors {
namespace {

using abi::Status;
using ir::Inst;
using ir::Op;
using ir::Type;

class Tracer {
 public:
  Tracer(const ir::Function& density, const Slice& slice, Domains domains, Circuit& circuit,
         Tabulator& tabulator)
      : slice_(slice),
        circuit_(circuit),
        tabulator_(tabulator),
        log_density_(density.get_param(ir::ParamRole::LogDensity)),
        resized_(ir::find_resized_buffers(density)),
        values_(density.size()),
        buffers_(density.size()) {
    const ir::Value point = density.get_param(ir::ParamRole::Point);
    get_buffer(point).size = make_int(point->integer);
    for (std::int64_t k = 0; !slice.is_input(nullptr, point) && k < point->integer; ++k)
      get_buffer(point).elements.push_back(
          circuit.create({.kind = NodeKind::Input, .index = k, .source = point}));
    if (density.params.back() == log_density_) return;
    Buffer& states = get_buffer(density.params.back());
    states.size = make_int(domains.size());
    for (Variable k = 0; k < domains.size(); ++k) {
      states.elements.push_back(
          domains.lower[k] == domains.upper[k]
              ? make_int(domains.lower[k])
              : circuit.create({.kind = NodeKind::State, .type = Type::Int, .index = k}));
    }
  }

  std::vector<Event> run(const ir::Block& body) && {
    run_block(body);
    return std::move(events_);
  }

 private:
  struct Buffer {
    Scalar size;
    std::vector<Scalar> elements;  ///< As many as the largest size in any state.
    std::size_t branch_depth = 0;  ///< The number of open branches when it was allocated.
    bool is_lost = false;          ///< A subroutine has resized it.
  };
  /// The number of a buffer, and the index of an element or `kSizeIndex`.
  using Location = std::pair<int, std::int64_t>;
  using Contents = std::map<Location, Scalar>;
  static constexpr std::int64_t kSizeIndex = -1;

  [[nodiscard]] Scalar get(ir::Value value) const {
    if (!value->is_constant()) return values_[value->number];
    return value->type == Type::Real ? make_real(value->real) : Scalar{value->integer, kNoNode, value->type};
  }
  Buffer& get_buffer(ir::Value buffer) { return buffers_[buffer->number]; }
  Scalar& get_element(Location location) {
    Buffer& buffer = buffers_[location.first];
    return location.second == kSizeIndex ? buffer.size : buffer.elements[location.second];
  }

  void run_block(const ir::Block& block) {
    const Scalar outer_guard = guard_;
    for (Inst* inst : block) {
      if (slice_.contains(inst)) run_instruction(inst);
    }
    guard_ = outer_guard;
  }

  void run_instruction(Inst* inst) {
    switch (inst->op) {
      case Op::Alloc:
        get_buffer(inst).elements.clear();
        get_buffer(inst).is_lost = false;
        get_buffer(inst).branch_depth = journals_.size();
        return resize(inst, inst, get(inst->operand(0)));
      case Op::Resize: return resize(inst, inst->operand(0), get(inst->operand(1)));
      case Op::Size: values_[inst->number] = get_size(inst, inst->operand(0)); return;
      case Op::Load: return run_load(inst);
      case Op::Store:
      case Op::AddTo: return run_write(inst);
      case Op::If:
        return run_branch(
            decide_condition(inst), [&] { run_block(inst->body); }, [&] { run_block(inst->otherwise); });
      case Op::For: return run_for(inst);
      case Op::While: return run_while(inst);
      case Op::Check: return record_check(inst, get(inst->operand(0)), inst->failure);
      case Op::Call: return run_call(inst);
      default:
        Scalars operands;
        for (const ir::Value operand : inst->operands) operands.push_back(get(operand));
        values_[inst->number] =
            circuit_.create({.op = inst->op, .type = inst->type, .primitive = inst->primitive},
                            {operands.data(), operands.size()});
    }
  }

  /// Returns the values of an Int or a Bool in the states that can reach the current instruction, in
  /// increasing order. Returns nothing if they depend on a real parameter.
  std::optional<std::vector<std::int64_t>> find_values(Scalar value, const Inst* inst) {
    if (value.is_constant()) return std::vector{value.bits};
    if (!circuit_.depends_on_state(value)) return std::nullopt;
    tabulator_.require_narrow_scope(circuit_.apply(Op::Select, {mask_, value, {.type = value.type}}),
                                    inst->site);
    const Tabulator::Table mask = tabulator_.tabulate(mask_);
    std::vector<std::int64_t> values;
    bool is_known = true;
    std::ignore =
        combine_trees<Scalar>({&mask, &tabulator_.tabulate(value)}, [&](const TreeList<Scalar>& at) {
          if (at[0]->leaf.equals(0)) return 0;
          is_known &= at[1]->leaf.is_constant();
          values.push_back(at[1]->leaf.bits);
          return 0;
        });
    if (!is_known) return std::nullopt;
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    return values;
  }

  // Memory

  void write(Location location, Scalar value) {
    if (buffers_[location.first].branch_depth < journals_.size())
      journals_.back().try_emplace(location, get_element(location));
    get_element(location) = value;
  }

  void resize(const Inst* inst, ir::Value buffer, Scalar size) {
    write({buffer->number, kSizeIndex}, size);
    const auto sizes = find_values(size, inst);
    // Elements are not needed if the buffer is only read as an input. `get_size` rejects any other use.
    if (!sizes || sizes->empty() || sizes->back() > abi::kMaxElements) return;
    std::vector<Scalar>& elements = get_buffer(buffer).elements;
    const ir::Value fill = ir::get_fill_value(buffer);
    elements.resize(std::max(std::ssize(elements), sizes->back()),
                    fill != nullptr ? get(fill) : Scalar{.type = buffer->type});
  }

  Scalar get_size(const Inst* reader, ir::Value buffer) {
    if (buffer->op == Op::Global) return make_int(buffer->array->size);
    if (get_buffer(buffer).is_lost) throw TraceFailure{TraceFailure::Cause::UnknownSize, reader->site};
    if (!slice_.is_input(reader, buffer) || !resized_(buffer)) return get_buffer(buffer).size;
    return circuit_.create(
        {.kind = NodeKind::Input, .type = Type::Int, .index = kSizeIndex, .source = buffer});
  }

  /// Returns zero for an `index` out of bounds, which a check has excluded.
  Scalar read(const Inst* reader, ir::Value buffer, std::int64_t index) {
    const Scalar zero{.type = buffer->type};
    if (index < 0) return zero;
    if (buffer->op == Op::Global)
      return index < buffer->array->size ? Scalar{buffer->array->integers()[index], kNoNode, buffer->type}
                                         : zero;
    const Buffer& contents = get_buffer(buffer);
    if (!slice_.is_input(reader, buffer))
      return index < std::ssize(contents.elements) ? contents.elements[index] : zero;
    if (index >= contents.size.bits) return zero;
    return circuit_.create({.kind = NodeKind::Input, .type = buffer->type, .index = index, .source = buffer});
  }

  /// Whether the size of the buffer that `access` uses depends on a real parameter.
  bool has_unknown_size(const Inst* access) {
    const Scalar size = get_size(access, access->operand(0));
    return !size.is_constant() && !find_values(size, access);
  }

  void run_load(Inst* load) {
    if (has_unknown_size(load)) return outline(load);
    const Scalar index = get(load->operand(1));
    if (index.is_constant()) {
      values_[load->number] = read(load, load->operand(0), index.bits);
      return;
    }
    const auto indices = find_values(index, load);
    if (!indices) return outline(load);
    Scalars cases{index};
    for (const std::int64_t key : *indices)
      cases.insert(cases.end(), {make_int(key), read(load, load->operand(0), key)});
    values_[load->number] =
        circuit_.create({.kind = NodeKind::Switch, .type = load->type}, {cases.data(), cases.size()});
  }

  void run_write(Inst* inst) {
    const ir::Value buffer = inst->operand(0);
    const Scalar value = get(inst->operand(2));
    if (buffer == log_density_) return record_term(inst, value);
    const Scalar index = get(inst->operand(1));
    const auto write_element = [&](std::int64_t key, Scalar is_selected) {
      if (key < 0 || key >= std::ssize(get_buffer(buffer).elements)) return;
      const Scalar old = get_element({buffer->number, key});
      write({buffer->number, key},
            inst->op == Op::Store
                ? circuit_.apply(Op::Select, {is_selected, value, old})
                : circuit_.apply(Op::Add, {old, circuit_.apply(Op::Select,
                                                               {is_selected, value, {.type = value.type}})}));
    };
    if (has_unknown_size(inst)) return outline(inst);
    if (index.is_constant()) return write_element(index.bits, make_bool(true));
    const auto indices = find_values(index, inst);
    if (!indices) return outline(inst);
    for (const std::int64_t key : *indices)
      write_element(key, circuit_.apply(Op::Eq, {index, make_int(key)}));
  }

  // Control flow

  /// Runs `side` where `condition` holds, reverts its writes, and returns the values that it wrote.
  Contents run_side(Scalar condition, auto&& side) {
    const Scalar outer_mask = std::exchange(mask_, circuit_.apply(Op::And, {mask_, condition}));
    journals_.emplace_back();
    side();
    Contents written = std::move(journals_.back());
    journals_.pop_back();
    for (auto& [location, value] : written) std::swap(value, get_element(location));
    mask_ = outer_mask;
    return written;
  }

  /// Returns what was added to `base` to give `value`, if that is how it was computed.
  std::optional<Scalar> find_increment(Scalar value, Scalar base) {
    Scalar increment{.type = base.type};
    while (value != base) {
      const bool is_sum = circuit_.is_operation(value, Op::Add);
      if (value.node < base.node || (!is_sum && !circuit_.is_operation(value, Op::Sub))) return std::nullopt;
      const std::size_t side = is_sum && circuit_.get_operand(value, 1) == base ? 1 : 0;
      increment =
          circuit_.apply(is_sum ? Op::Add : Op::Sub, {increment, circuit_.get_operand(value, 1 - side)});
      value = circuit_.get_operand(value, side);
    }
    return increment;
  }

  void run_branch(Scalar condition, auto&& then, auto&& otherwise) {
    if (condition.is_constant()) return condition.equals(1) ? then() : otherwise();
    Contents if_true = run_side(condition, then);
    Contents if_false = run_side(circuit_.apply(Op::Not, {condition}), otherwise);
    for (const auto& [location, value] : if_false) if_true.try_emplace(location, get_element(location));
    for (const auto& [location, first] : if_true) {
      const Scalar base = get_element(location);
      const Scalar second = if_false.try_emplace(location, base).first->second;
      // An accumulator must remain a sum, so that each of its terms can become a factor.
      const auto first_increment =
          circuit_.depends_on_state(base) ? find_increment(first, base) : std::nullopt;
      const auto second_increment = first_increment ? find_increment(second, base) : std::nullopt;
      write(location,
            second_increment
                ? circuit_.apply(Op::Add, {base, circuit_.apply(Op::Select, {condition, *first_increment,
                                                                             *second_increment})})
                : circuit_.apply(Op::Select, {condition, first, second}));
    }
  }

  /// Returns a constant if one side of `branch` is never taken, as that for large arguments often is not.
  Scalar decide_condition(const Inst* branch) {
    constexpr double kMaxStateCount = 1024;
    const Scalar condition = get(branch->operand(0));
    if (!circuit_.depends_on_state(condition) ||
        tabulator_.get_scope(circuit_.apply(Op::And, {mask_, condition})).state_count > kMaxStateCount)
      return condition;
    const auto truths = find_values(condition, branch);
    return truths && truths->size() == 1 ? make_bool(truths->front() != 0) : condition;
  }

  void run_for(Inst* loop) {
    const Scalar count = get(loop->operand(0));
    const auto counts = find_values(count, loop);
    if (!counts) return outline(loop);
    for (std::int64_t index = 0; !counts->empty() && index < counts->back(); ++index) {
      circuit_.throw_if_cancelled();
      values_[loop->number] = make_int(index);
      run_branch(
          index < counts->front() ? make_bool(true) : circuit_.apply(Op::Lt, {make_int(index), count}),
          [&] { run_block(loop->body); }, [] {});
    }
  }

  void run_while(Inst* loop) {
    while (true) {
      circuit_.throw_if_cancelled();
      const Scalar condition = get_buffer(loop->operand(0)).elements[0];
      const auto truths = find_values(condition, loop);
      // The loop's state is all in buffers, so a subroutine can continue it.
      if (!truths) return outline(loop);
      if (truths->empty() || truths->back() == 0) return;
      run_branch(condition, [&] { run_block(loop->body); }, [] {});
    }
  }

  // Effects

  void record_term(const Inst* inst, Scalar term) {
    events_.push_back({inst, circuit_.apply(Op::Select, {mask_, term, make_real(0)})});
  }

  void record_check(const Inst* inst, Scalar condition, Status failure) {
    if (condition.equals(1)) return;
    if (circuit_.is_operation(condition, Op::And)) {
      record_check(inst, circuit_.get_operand(condition, 0), failure);
      return record_check(inst, circuit_.get_operand(condition, 1), failure);
    }
    if (failure == Status::Fatal && !circuit_.depends_on_state(condition))
      guard_ = circuit_.apply(Op::And, {guard_, condition});
    events_.push_back({inst, circuit_.apply(Op::Or, {circuit_.apply(Op::Not, {mask_}), condition}), failure});
    if (inst->op != Op::Check) return;
    for (const ir::Value operand : std::span(inst->operands).subspan(1))
      events_.back().arguments.push_back(get(operand));
  }

  /// An element of the result then depends only on its row and its column, less their zeros. Returns false
  /// unless `call` is a product of known sizes that is small or has a vector.
  bool unroll_matrix_product(const Inst* call) {
    constexpr std::int64_t kMaxProductCount = 1000;
    if (call->kernel == nullptr || call->kernel->algebra != abi::Kernel::Algebra::MultiplyAdd) return false;
    const auto is_known = [&](ir::Value operand) {
      return (operand->is_buffer ? get_size(call, operand) : get(operand)).is_constant();
    };
    if (!std::ranges::all_of(call->operands, is_known)) return false;
    const auto get_argument = [&](std::size_t k) { return get(call->operand(k)).bits; };
    const auto read_entry = [&](std::size_t matrix, std::int64_t row, std::int64_t column) {
      if (get_argument(8 + matrix) != 0) std::swap(row, column);
      return read(call, call->operand(3 * matrix), row + column * get_argument(3 * matrix + 1));
    };
    const std::int64_t row_count = get_argument(1);
    const std::int64_t column_count = get_argument(2);
    const std::int64_t inner_count = get_argument(get_argument(9) != 0 ? 4 : 5);
    if (std::min(row_count, column_count) > 1 && row_count * column_count * inner_count > kMaxProductCount)
      return false;
    for (std::int64_t k = 0; k < std::min(row_count * column_count, get_size(call, call->operand(0)).bits);
         ++k) {
      Scalar sum = read(call, call->operand(0), k);
      for (std::int64_t j = 0; j < inner_count; ++j)
        sum = circuit_.apply(Op::Add, {sum, circuit_.apply(Op::Mul, {read_entry(1, k % row_count, j),
                                                                     read_entry(2, j, k / row_count)})});
      write({call->operand(0)->number, k}, sum);
    }
    return true;
  }

  void run_call(Inst* call) {
    if (const Status failure = get_certain_failure(*call); failure != Status::Ok)
      return record_check(call, make_bool(false), failure);
    if (call->kernel == &lower::kVariateKernel) {
      Event& event = events_.emplace_back(call, mask_);
      for (const ir::Value operand : call->operands) event.arguments.push_back(get(operand));
    } else if (call->kernel != &lower::kPrintKernel && !unroll_matrix_product(call)) {
      outline(call);
    }
  }

  /// Returns the values that `root` reads from outside itself, other than inputs and data.
  Subroutine find_captures(Inst* root) {
    Subroutine subroutine{root};
    const ir::InstSet inside = ir::collect_instructions(root);
    const ir::Effects effects(root);
    ir::InstSet is_captured;
    ir::walk(root, [&](Inst* inst) {
      if (!slice_.contains(inst)) return;
      for (const ir::Value operand : inst->operands) {
        if (inside(operand) || (operand->is_leaf() && operand->op != Op::Param) ||
            slice_.is_input(inst, operand) || std::exchange(is_captured[operand], true))
          continue;
        if (!operand->is_buffer) {
          subroutine.scalars.push_back(operand);
          continue;
        }
        const std::int64_t capacity = operand == log_density_ ? 1 : std::ssize(get_buffer(operand).elements);
        const bool is_written = effects.writes(operand);
        if (operand != log_density_ && !find_values(get_size(inst, operand), root))
          throw TraceFailure{TraceFailure::Cause::UnknownSize, inst->site};
        // A function resizes its result, which keeps its size only if it is a scalar.
        const bool is_resized = is_written && resized_(operand) && (capacity == 0 || root->is_region());
        get_buffer(operand).is_lost = is_resized;
        subroutine.buffers.push_back({operand, capacity, is_written && !is_resized});
      }
    });
    return subroutine;
  }

  /// Represents `inst` by a call of its code.
  void outline(Inst* inst) {
    const Subroutine subroutine = find_captures(inst);
    std::vector<Scalar> arguments{circuit_.apply(Op::And, {mask_, guard_})};
    for (const ir::Value scalar : subroutine.scalars) arguments.push_back(get(scalar));
    for (const Subroutine::Buffer& buffer : subroutine.buffers) {
      if (buffer.value == log_density_) {
        arguments.append_range(std::array{make_int(1), make_real(0)});
        continue;
      }
      arguments.push_back(get_buffer(buffer.value).size);
      arguments.append_range(get_buffer(buffer.value).elements);
    }
    const Scalar call =
        circuit_.create({.kind = NodeKind::Call, .index = circuit_.intern_subroutine(subroutine)}, arguments);
    const auto get_result = [&](std::int64_t index, Type type) {
      return circuit_.create({.kind = NodeKind::Result, .type = type, .index = index}, {&call, 1});
    };
    if (ir::contains(inst, [&](Inst* inner) { return slice_.contains(inner) && ir::can_fail(*inner); }))
      record_check(inst, circuit_.apply(Op::Not, {get_result(Subroutine::kIsRejected, Type::Bool)}),
                   Status::Rejected);
    if (inst->type != Type::Void && !inst->is_region())
      values_[inst->number] = get_result(Subroutine::kValue, inst->type);
    std::int64_t next = Subroutine::kFirstElement;
    for (const Subroutine::Buffer& buffer : subroutine.buffers) {
      for (std::int64_t k = 0; buffer.is_written && k < buffer.capacity; ++k) {
        const Scalar result = get_result(next++, buffer.value->type);
        buffer.value == log_density_ ? record_term(inst, result) : write({buffer.value->number, k}, result);
      }
    }
  }

  const Slice& slice_;
  Circuit& circuit_;
  Tabulator& tabulator_;
  ir::Value log_density_;
  ir::InstSet resized_;
  std::vector<Scalar> values_;  ///< Indexed by `Inst::number`, as is `buffers_`.
  std::vector<Buffer> buffers_;
  Scalar mask_ = make_bool(true);   ///< Whether the current instruction is reached.
  Scalar guard_ = make_bool(true);  ///< The bounds checks on real parameters that a subroutine may rely on.
  std::vector<Contents> journals_;  ///< For each open branch, the earlier values of what it has written.
  std::vector<Event> events_;
};

}  // namespace

std::vector<Event> trace_density(const ir::Function& density, const Slice& slice, Domains domains,
                                 Circuit& circuit, Tabulator& tabulator) {
  return Tracer(density, slice, domains, circuit, tabulator).run(density.body);
}

Status get_certain_failure(const Inst& inst) {
  return inst.kernel == &lower::kRejectKernel  ? Status::Rejected
         : inst.kernel == &lower::kFatalKernel ? Status::Fatal
                                               : Status::Ok;
}

}  // namespace ppc::factors
