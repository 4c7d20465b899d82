#include "ppc/functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "compiler/frontend/overloads.h"
#include "compiler/lower/tensor.h"
#include "ppc/error.h"
#include "ppc/random.h"
#include "runtime/model/inputs.h"
#include "runtime/model/program.h"
#include "runtime/model/runner.h"
#include "support/fork_guard.h"

namespace ppc {
namespace {

using model::CompiledFunction;
using model::Runner;
using Values = std::span<const DataValue>;

std::vector<lower::Field> get_argument_fields(const ast::Function& function) {
  std::vector<lower::Field> fields;
  for (const auto& argument : function.arguments) {
    const std::vector<std::string> names = lower::get_leaf_names(argument->name, argument->type);
    const std::vector<ast::Type> types = lower::get_leaf_types(argument->type);
    for (std::size_t k = 0; k < names.size(); ++k) fields.push_back({names[k], types[k]});
  }
  return fields;
}

/// Returns the number of `arguments` that `function` takes as ints, or -1 if they do not match its signature.
std::ptrdiff_t score_overload(const ast::Function& function, Values arguments) {
  const std::vector<lower::Field> fields = get_argument_fields(function);
  const auto is_match = [](const lower::Field& field, const DataValue& value) {
    return std::ssize(value.shape) == field.type.rank() && model::find_element_errors(field, value).empty();
  };
  if (!std::ranges::equal(fields, arguments, is_match)) return -1;
  return std::ranges::count(fields, ast::Base::Int,
                            [](const lower::Field& field) { return field.type.base; });
}

const ast::Function& choose_overload(const ast::Program& program, std::string_view name, Values arguments) {
  std::multimap<std::ptrdiff_t, const ast::Function*, std::greater<>> ranked;
  std::string signatures;
  for (const auto& function : program.functions) {
    if (function->name != name) continue;
    ranked.emplace(score_overload(*function, arguments), function.get());
    signatures += "\n  " + frontend::format_signature(*function);
  }
  if (ranked.empty())
    throw Error(DiagnosticCode::Argument, fmt::format("the program has no function `{}`", name));
  const auto [best, function] = *ranked.begin();
  if (best >= 0 && ranked.count(best) == 1) return *function;
  std::vector<std::string> shapes;
  for (const DataValue& value : arguments) shapes.push_back(model::describe_shape(value.shape));
  throw Error(DiagnosticCode::Argument,
              fmt::format("{} these {} arguments: {}",
                          best < 0 ? fmt::format("no overload of `{}` takes", name)
                                   : fmt::format("several overloads of `{}` take", name),
                          arguments.size(), fmt::join(shapes, "; ")),
              "an int argument must be an integer, and the overloads are:" + signatures);
}

/// The buffers of one call, in the layout that `compiler/lower/recursion.h` defines.
class CallFrame {
 public:
  CallFrame(const ast::Function& function, Values arguments)
      : result_types_(lower::get_leaf_types(function.result)) {
    for (const ast::Type& type : result_types_) {
      // The function allocates a container result itself, in its runner's arena.
      results_.push_back({type.is_scalar() ? &add_buffer(1) : &add_span({}), &add_buffer(type.rank())});
    }
    const std::vector<lower::Field> fields = get_argument_fields(function);
    for (std::size_t k = 0; k < fields.size(); ++k) add_argument(fields[k], arguments[k]);
  }

  [[nodiscard]] abi::Slot* slots() { return slots_.data(); }

  [[nodiscard]] std::vector<DataValue> results() const {
    std::vector<DataValue> values;
    for (std::size_t k = 0; k < results_.size(); ++k) {
      const auto [elements, sizes] = results_[k];
      values.push_back(model::copy_to_data_value(
          result_types_[k], {sizes->integers(), static_cast<std::size_t>(sizes->size)}, *elements));
    }
    return values;
  }

 private:
  const abi::Span& add_span(abi::Span span) {
    return *slots_.emplace_back(abi::Slot{.span = &spans_.emplace_back(span)}).span;
  }

  const abi::Span& add_buffer(std::int64_t size) {
    ir::Array& array = arrays_.emplace_back(ir::Type::Real);
    if (!array.resize(size)) throw std::bad_alloc();
    return add_span(array);
  }

  void add_argument(const lower::Field& field, const DataValue& value) {
    const abi::Span& elements = add_buffer(std::ssize(value.reals));
    model::copy_elements(field, value.shape, value, elements);
    if (field.type.is_scalar() && field.type.base == ast::Base::Int)
      slots_.back() = {.integer = *elements.integers()};
    for (const std::int64_t size : value.shape) slots_.push_back({.integer = size});
  }

  std::vector<ast::Type> result_types_;
  std::vector<std::pair<const abi::Span*, const abi::Span*>> results_;
  std::deque<ir::Array> arrays_;
  std::deque<abi::Span> spans_;
  std::vector<abi::Slot> slots_;
};

}  // namespace

struct Functions::State {
  const CompiledFunction& get_function(const ast::Function& function, bool optimize) {
    const model::ForkGuard guard;
    const std::scoped_lock lock(compile_mutex);
    const auto found = functions.find({&function, optimize});
    if (found != functions.end()) return found->second;
    CompiledFunction compiled = model::compile_function(
        [&] { return lower::lower_function(function, {.explain = !optimize}); }, compile,
        {.optimize = optimize, .vector_width = options.vector_width, .cancel = options.cancel});
    return functions.try_emplace({&function, optimize}, std::move(compiled)).first->second;
  }

  std::shared_ptr<const Program::State> program;
  ModelOptions options;
  std::mutex compile_mutex;
  std::map<std::pair<const ast::Function*, bool>, CompiledFunction> functions;
};

Functions::Functions(const Program& program, ModelOptions options) : state_(std::make_shared<State>()) {
  state_->program = program.state_;
  state_->options = std::move(options);
}

std::vector<DataValue> Functions::call(std::string_view name, Values arguments, Rng& rng) const {
  for (std::size_t k = 0; k < arguments.size(); ++k)
    model::require_consistent(fmt::format("argument {}", k + 1), arguments[k]);
  const ast::Function& function = choose_overload(state_->program->tree, name, arguments);
  Runner runner(state_->options);
  std::optional<CallFrame> call;
  const auto attempt = [&](bool optimize, Runner::Output output) {
    return runner.run_with_slots(state_->get_function(function, optimize), output,
                                 call.emplace(function, arguments).slots());
  };
  if (runner.run_with_replay(state_->options.optimize, &rng, attempt) != abi::Status::Ok)
    throw Error(runner.describe_failure());
  return call->results();
}

}  // namespace ppc
