#include "compiler/lower/lower.h"

#include "compiler/ir/walk.h"
#include "compiler/lower/constraints.h"
#include "compiler/lower/control_flow.h"
#include "compiler/lower/expressions.h"
#include "compiler/lower/host.h"
#include "compiler/lower/imputation.h"
#include "compiler/lower/layout.h"
#include "compiler/lower/recursion.h"

namespace ppc::lower {
namespace {

bool has_observable_effects(const ir::Module& module) {
  return std::ranges::any_of(module.functions, [](const ir::Function& function) {
    return ir::contains(function.body,
                        [](ir::Inst* inst) { return inst->kernel != nullptr && inst->kernel->has_effects; });
  });
}

/// Lowers blocks of the program into the entry of a new module.
class Entry {
 public:
  Entry(const std::string& name, const ast::Program& program, const Storage& storage, const Options& options)
      : program_(program),
        unit_{storage, options},
        b_(unit_, unit_.output.module.functions.emplace_back(name)),
        frame_{
            {.b = b_,
             .drop_constants = options.drop_constants && !storage.has_states() && !storage.has_imputed_data(),
             .derivative_order = options.derivative_order}} {}

  Lowered prepare() && {
    b_.target = b_.cell(b_.real(0));
    frame_.locals_are_data = true;
    for (const ast::Declaration* declaration : declarations(program_.data)) read_data(*declaration);
    b_.call(kFinishKernel, {}, 0, frame_.context.site());
    lower_block(frame_, program_.transformed_data);
    validate_block(program_.transformed_data);
    for (const ast::Declaration* declaration : declarations(program_.transformed_data)) {
      const Leaves& leaves = get_value(*declaration);
      for (std::size_t k = 0; k < leaves.size(); ++k)
        store_shape(get_fields(*declaration)[k].first_size, leaves[k].shape);
    }
    Layout coordinates(b_, nullptr, Layout::Order::Unconstrained);
    std::array bounds{Layout(b_, b_.global(unit_.storage.get_lower_states()), Layout::Order::Columns),
                      Layout(b_, b_.global(unit_.storage.get_upper_states()), Layout::Order::Columns)};
    for (const ast::Declaration* declaration : declarations(program_.parameters)) {
      if (is_integer_parameter(*declaration->variable)) {
        prepare_states(*declaration, bounds);
        continue;
      }
      Extent extent = store_shape(*declaration);
      if (declaration->variable->observed != nullptr)
        extent = find_missing_elements(frame_, *declaration->variable, extent);
      const Leaves unconstrained = coordinates.next(get_context(*declaration), extent);
      for (std::size_t k = 0; k < unconstrained.size(); ++k) {
        const std::size_t slot = get_fields(*declaration)[k].get_unconstrained_rank_slot();
        store_shape(slot, {b_.integer(std::ssize(unconstrained[k].shape))});
        store_shape(slot + 1, unconstrained[k].shape);
      }
    }
    b_.store(b_.global(unit_.storage.sizes()), b_.integer(Storage::kDimensionSlot), coordinates.size());
    for (const ast::Block* block : {&program_.transformed_parameters, &program_.generated_quantities}) {
      for (const ast::Declaration* declaration : declarations(*block)) store_shape(*declaration);
    }
    return std::move(unit_.output);
  }

  Lowered density() && {
    const ir::Value point = add_point();
    b_.target = b_.function().add_buffer_param(ir::Type::Real);
    b_.target->integer = 1;
    bind_data();
    read_parameters(point);
    lower_block(frame_, program_.transformed_parameters);
    validate_block(program_.transformed_parameters);
    lower_block(frame_, program_.model);
    return std::move(unit_.output);
  }

  Lowered generate(std::size_t block_count) && {
    const ir::Value point = add_point();
    Layout columns(b_, b_.function().add_buffer_param(ir::Type::Real), Layout::Order::Columns);
    b_.target = b_.cell(b_.real(0));
    bind_data();
    read_parameters(point);
    write_block(program_.parameters, columns);
    const std::array computed{&program_.transformed_parameters, &program_.generated_quantities};
    for (const ast::Block* block : std::span(computed).first(block_count - 1)) {
      lower_block(frame_, *block);
      validate_block(*block);
      write_block(*block, columns);
    }
    return std::move(unit_.output);
  }

  Lowered unconstrain() && {
    Layout coordinates(b_, add_point(), Layout::Order::Unconstrained);
    b_.target = b_.cell(b_.real(0));
    bind_data();
    Layout states = add_states();
    for (const ast::Declaration* declaration : declarations(program_.parameters)) {
      if (is_integer_parameter(*declaration->variable)) {
        write_states(*declaration, states);
        continue;
      }
      const Leaves unconstrained =
          coordinates.next(get_context(*declaration), get_coordinate_extent(*declaration));
      write_parameter(*declaration, unconstrained);
      // Later bounds may depend on this parameter, whether it was given or not.
      bind_parameter(*declaration, unconstrained);
    }
    return std::move(unit_.output);
  }

 private:
  Context get_context(const ast::Declaration& declaration) const {
    return frame_.context.at(declaration.variable->span);
  }
  std::span<const Field> get_fields(const ast::Declaration& declaration) const {
    return unit_.storage.fields(*declaration.variable);
  }
  const Leaves& get_value(const ast::Declaration& declaration) const {
    return frame_.variables.at(declaration.variable.get()).leaves;
  }

  std::vector<Indices> get_shapes(const ast::Declaration& declaration) {
    std::vector<Indices> shapes;
    for (const Field& field : get_fields(declaration)) {
      Indices& shape = shapes.emplace_back();
      for (const std::int64_t size : unit_.storage.shape(field)) shape.push_back(b_.integer(size));
    }
    return shapes;
  }

  /// Returns the extent with the sizes that `prepare` computed.
  Extent get_extent(const ast::Declaration& declaration) {
    return restore_extent(*declaration.type, get_shapes(declaration));
  }

  /// Returns the extent of the elements of a real parameter that have coordinates.
  Extent get_coordinate_extent(const ast::Declaration& declaration) {
    const std::shared_ptr<ir::Array>& positions = get_fields(declaration)[0].missing_positions;
    return positions ? Extent{declaration.type.get(), {b_.integer(positions->size)}}
                     : get_extent(declaration);
  }

  ir::Value add_point() {
    const ir::Value point = b_.function().add_buffer_param(ir::Type::Real);
    point->integer = unit_.storage.dimension();
    return point;
  }

  void store_shape(std::size_t first_slot, const Indices& shape) {
    auto slot = static_cast<std::int64_t>(first_slot);
    for (const ir::Value size : shape) b_.store(b_.global(unit_.storage.sizes()), b_.integer(slot++), size);
  }

  Extent store_shape(const ast::Declaration& declaration) {
    Extent extent = evaluate_extent(frame_, *declaration.type);
    const std::vector<Extent> leaves = extent.leaves();
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      store_shape(get_fields(declaration)[k].first_size, leaves[k].shape());
    }
    return extent;
  }

  /// Emits a call that makes the host fill `buffer`. Its result is 1 on success.
  ir::Value read(const Context& context, const Field& field, ir::Value buffer) {
    constexpr std::uint64_t kWritesBuffer = 0b10;
    std::vector<ir::Value> arguments{b_.integer(static_cast<std::int64_t>(field.index)), buffer,
                                     b_.global(unit_.storage.sizes())};
    return b_.call(kReadKernel, std::move(arguments), kWritesBuffer, context.site(), ir::Type::Int);
  }

  Tensor load_stored(const Field& field, const Extent& leaf) {
    return load_if_scalar(b_, make_dense_view(b_, b_.global(field.elements), leaf.shape(), leaf.is_matrix()));
  }

  /// Emits code that runs if `DataHost::begin` returns true for `step`.
  void data_step(const Context& context, DataStep step, const Field& field,
                 const std::function<void()>& build) {
    std::vector<ir::Value> arguments{b_.integer(static_cast<std::int64_t>(step)),
                                     b_.integer(static_cast<std::int64_t>(field.index))};
    const ir::Value should_run =
        b_.call(kBeginKernel, std::move(arguments), 0, context.site(), ir::Type::Int);
    b_.branch(b_.ne(should_run, b_.integer(0)), build);
  }

  void read_data(const ast::Declaration& declaration) {
    const Context context = get_context(declaration);
    const std::span<const Field> fields = get_fields(declaration);
    data_step(context, DataStep::Read, fields.front(), [&] {
      store_shape(declaration);
      for (const Field& field : fields) read(context, field, b_.global(field.elements));
    });
    std::vector<Indices> shapes;
    for (const Field& field : fields) shapes.push_back(load_shape(field));
    const std::vector<Extent> leaves = restore_extent(*declaration.type, shapes).leaves();
    Operand value{.is_data = true};
    for (std::size_t k = 0; k < leaves.size(); ++k) value.leaves.push_back(load_stored(fields[k], leaves[k]));
    frame_.bind(*declaration.variable, std::move(value));
    for (std::size_t k = 0; k < leaves.size(); ++k)
      check_data(context, fields[k], leaves[k], get_value(declaration)[k]);
  }

  Indices load_shape(const Field& field) {
    Indices shape;
    for (std::int64_t axis = 0; axis < field.type.rank(); ++axis) {
      const ir::Value slot = b_.integer(static_cast<std::int64_t>(field.first_size) + axis);
      shape.push_back(b_.load(b_.global(unit_.storage.sizes()), slot));
    }
    return shape;
  }

  /// The host compares the elements with their bounds, since it can name all those that fail.
  void check_data(const Context& context, const Field& field, const Extent& leaf, const Tensor& value) {
    const auto check_bound = [&](DataStep step, const ast::Expr& expr) {
      data_step(context, step, field, [&] {
        const Tensor bound = make_contiguous(b_, evaluate_tensor(frame_, expr));
        std::vector<ir::Value> arguments{b_.integer(static_cast<std::int64_t>(field.index)),
                                         b_.integer(step == DataStep::CheckUpper ? 1 : 0), bound.view.buffer,
                                         b_.integer(std::ssize(bound.shape))};
        arguments.append_range(bound.shape);
        b_.call(kBoundKernel, std::move(arguments), 0, context.site());
      });
    };
    const ast::SizedType& type = *leaf.type;
    if (type.lower) check_bound(DataStep::CheckLower, *type.lower);
    if (type.upper) check_bound(DataStep::CheckUpper, *type.upper);
    if (type.constraint != ast::Constraint::None && type.constraint != ast::Constraint::Bounds) {
      data_step(context, DataStep::CheckStructure, field, [&] { validate(frame_, context, leaf, value); });
    }
  }

  void bind_data() {
    for (const ast::Block* block : {&program_.data, &program_.transformed_data}) {
      for (const ast::Declaration* declaration : declarations(*block)) {
        Operand value{.is_data = true};
        const std::vector<Extent> leaves = get_extent(*declaration).leaves();
        for (std::size_t k = 0; k < leaves.size(); ++k)
          value.leaves.push_back(load_stored(get_fields(*declaration)[k], leaves[k]));
        frame_.bind(*declaration->variable, std::move(value));
      }
    }
  }

  void bind_parameter(const ast::Declaration& declaration, Leaves unconstrained) {
    const std::vector<Extent> leaves = get_extent(declaration).leaves();
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      if (frame_.context.explains())
        unconstrained[k].label = {"the unconstrained " + get_fields(declaration)[k].name};
      unconstrained[k] =
          declaration.variable->observed != nullptr
              ? constrain_imputed(frame_, get_context(declaration), declaration, unconstrained[k])
              : constrain(frame_, get_context(declaration), leaves[k], unconstrained[k]);
    }
    frame_.bind(*declaration.variable, {std::move(unconstrained)});
  }

  void read_parameters(ir::Value point) {
    Layout coordinates(b_, point, Layout::Order::Unconstrained);
    Layout states = add_states();
    for (const ast::Declaration* declaration : declarations(program_.parameters)) {
      if (is_integer_parameter(*declaration->variable)) {
        bind_states(*declaration, states.next(get_context(*declaration), get_extent(*declaration))[0]);
      } else {
        bind_parameter(*declaration,
                       coordinates.next(get_context(*declaration), get_coordinate_extent(*declaration)));
      }
    }
  }

  Layout add_states() {
    if (!unit_.storage.has_states()) return {b_, nullptr, Layout::Order::Columns};
    const ir::Value states = b_.function().add_buffer_param(ir::Type::Int);
    states->integer = unit_.storage.get_lower_states()->size;
    return {b_, states, Layout::Order::Columns};
  }

  /// Appends the lower and upper bounds of an integer parameter to `bounds`.
  void prepare_states(const ast::Declaration& declaration, std::array<Layout, 2>& bounds) {
    const Context context = get_context(declaration);
    const Extent extent = store_shape(declaration);
    context.check_element_count(extent.shape());
    Leaves views;
    for (Layout& layout : bounds) {
      views.push_back(layout.next(context, extent)[0]);
      views.back().label = {declaration.variable->name};
      b_.resize(views.back().view.buffer, layout.size());
    }
    store_bounds(frame_, context, *declaration.type, views[0], views[1]);
    if (declaration.variable->observed != nullptr) fix_observed_states(frame_, *declaration.variable, views);
  }

  void bind_states(const ast::Declaration& declaration, const Tensor& states) {
    frame_.bind(*declaration.variable, {{load_if_scalar(b_, states)}});
  }

  void write_states(const ast::Declaration& declaration, Layout& layout) {
    const Context context = get_context(declaration);
    const Tensor states = layout.next(context, get_extent(declaration))[0];
    const Tensor given = allocate(b_, ir::Type::Int, states.shape, false);
    b_.branch(b_.ne(read(context, get_fields(declaration)[0], given.view.buffer), b_.integer(0)),
              [&] { store(b_, states, given); });
    bind_states(declaration, states);
    validate_variable(declaration);
    if (declaration.variable->observed != nullptr)
      check_observed_elements(frame_, context, *declaration.variable, states);
  }

  void write_parameter(const ast::Declaration& declaration, const Leaves& unconstrained) {
    const Context context = get_context(declaration);
    const std::vector<Extent> leaves = get_extent(declaration).leaves();
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      const Field& field = get_fields(declaration)[k];
      Tensor given = allocate(b_, ir::Type::Real, leaves[k].shape(), leaves[k].is_matrix());
      given.label = {field.name};
      b_.branch(b_.ne(read(context, field, given.view.buffer), b_.integer(0)), [&] {
        if (declaration.variable->observed != nullptr)
          return unconstrain_imputed(frame_, context, *declaration.variable, leaves[k], given,
                                     unconstrained[k]);
        lower::unconstrain(frame_, context, leaves[k], given, unconstrained[k]);
      });
    }
  }

  void validate_variable(const ast::Declaration& declaration) {
    std::vector<Indices> shapes;
    for (const Tensor& leaf : get_value(declaration)) shapes.push_back(leaf.shape);
    const std::vector<Extent> leaves = restore_extent(*declaration.type, shapes).leaves();
    for (std::size_t k = 0; k < leaves.size(); ++k) {
      validate(frame_, get_context(declaration), leaves[k], get_value(declaration)[k]);
    }
  }

  void validate_block(const ast::Block& block) {
    for (const ast::Declaration* declaration : declarations(block)) validate_variable(*declaration);
  }

  void write_block(const ast::Block& block, Layout& columns) {
    for (const ast::Declaration* declaration : declarations(block)) {
      const Leaves destinations = columns.next(get_context(*declaration), get_extent(*declaration));
      for (std::size_t k = 0; k < destinations.size(); ++k)
        store(b_, destinations[k], get_value(*declaration)[k]);
    }
  }

  const ast::Program& program_;
  Unit unit_;
  Emitter b_;
  Frame frame_;
};

}  // namespace

Lowered lower_prepare(const ast::Program& program, const Storage& storage) {
  return Entry("prepare", program, storage, {}).prepare();
}

Lowered lower_density(const ast::Program& program, const Storage& storage, const Options& options) {
  Lowered lowered = Entry("density", program, storage, options).density();
  if (!options.speculate || !has_observable_effects(lowered.module)) return lowered;
  // A failed speculation ends the call early and its repetition is muted, so its prints would be lost.
  Options conservative = options;
  conservative.speculate = false;
  return lower_density(program, storage, conservative);
}

Lowered lower_generate(const ast::Program& program, const Storage& storage, const Options& options,
                       std::size_t block_count) {
  return Entry("generate", program, storage, options).generate(block_count);
}

Lowered lower_unconstrain(const ast::Program& program, const Storage& storage) {
  return Entry("unconstrain", program, storage, {}).unconstrain();
}

Lowered lower_function(const ast::Function& function, const Options& options) {
  const Storage no_data{ast::Program{}};
  Unit unit{no_data, options};
  define_entry(unit, function);
  return std::move(unit.output);
}

}  // namespace ppc::lower
