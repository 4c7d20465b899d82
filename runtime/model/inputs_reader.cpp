#include "runtime/model/inputs_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "compiler/frontend/diagnostics.h"
#include "compiler/lower/analysis.h"
#include "runtime/data/encoding.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"
#include "runtime/model/inputs_account.h"

namespace ppc::model {

namespace {

Data prepare_inputs(std::span<const DeclaredInput> inputs, Data data, const DataEncoding& stored) {
  for (const DeclaredInput& input : inputs) {
    const auto found = data.find(input.name);
    if (found == data.end()) continue;
    data::accept_missing_elements(found->second);
    data::recode(stored, input, found->second);
  }
  return data;
}

DataEncoding collect_encoding(std::span<const DeclaredInput> inputs, const Data& data,
                              const DeducedSizes& deduced) {
  DataEncoding encoding;
  for (const DeclaredInput& input : inputs) {
    const auto found = data.find(input.name);
    DataEncoding::Variable& variable = encoding.variables[input.name] = {input.upper_bound};
    if (found != data.end()) variable.columns = found->second.columns;
  }
  for (const auto& [name, size] : deduced) {
    if (size.is_from_levels) encoding.sizes[name] = static_cast<std::int64_t>(data.at(name).reals.front());
  }
  return encoding;
}

bool has_missing_elements(const DataValue& value) {
  if (value.is_imputed) return false;
  if (value.invalid_count == 0)
    return std::ranges::any_of(value.reals, [](double x) { return std::isnan(x); });
  return std::ranges::contains(value.invalid_elements, true, &DataValue::InvalidElement::is_missing);
}

}  // namespace

using lower::DataStep;

InputReader::InputReader(const ast::Program& program, const lower::Storage& storage, Data data,
                         const DataEncoding& stored)
    : storage_(storage),
      inputs_(get_declared_inputs(program)),
      data_(prepare_inputs(inputs_, std::move(data), stored)),
      deduced_(deduce_sizes(inputs_, data_, stored)),
      encoding_(collect_encoding(inputs_, data_, deduced_)),
      states_(inputs_.size()) {
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const lower::Field& field = storage.fields()[k];
    // The module loads a scalar even if it could not be read.
    if (!field.elements->resize(1)) throw std::bad_alloc();
    const auto found = data_.find(field.name);
    if (found == data_.end()) continue;
    states_[k].value = &found->second;
    const bool is_misplaced_column = inputs_[k].rank == 0 && data::is_nonscalar_column(found->second);
    if (!is_misplaced_column || !found->second.error_message.empty())
      states_[k].errors = find_element_errors(field, found->second);
    if (const auto conflict = find_code_conflict(std::span(inputs_).first(k + 1), data_))
      states_[k].errors.push_back(make_value_error(found->second, *conflict));
    if (const auto conflict = find_dropped_row_conflict(inputs_, inputs_[k], data_))
      states_[k].errors.push_back(make_value_error(found->second, *conflict));
  }
}

bool InputReader::can_evaluate(const ast::Expr& expr) const {
  const std::vector<const ast::Variable*> dependencies = lower::collect_variables(expr);
  return std::ranges::all_of(dependencies, [&](const ast::Variable* variable) {
    return std::ranges::all_of(storage_.fields(*variable),
                               [&](const lower::Field& field) { return states_[field.index].is_usable; });
  });
}

bool InputReader::begin(DataStep step, std::size_t field) {
  if (!started_steps_.emplace(step, field).second) return false;
  current_field_ = field;
  const DeclaredInput& input = inputs_[field];
  if (step == DataStep::Read) {
    return std::ranges::all_of(storage_.fields(*input.variable), [&](const lower::Field& leaf) {
      return std::ranges::all_of(inputs_[leaf.index].sizes,
                                 [&](const ast::Expr* size) { return can_evaluate(*size); });
    });
  }
  const State& state = states_[field];
  if (state.value == nullptr || !state.value->error_message.empty()) return false;
  if (step == DataStep::CheckStructure) return state.is_usable;
  const ast::Expr& bound = step == DataStep::CheckLower ? *input.type->lower : *input.type->upper;
  const bool is_comparable = state.has_shape || (bound.type.is_scalar() && input.rank > 0);
  return is_comparable && can_evaluate(bound);
}

bool InputReader::read(std::size_t field) {
  const lower::Field& stored = storage_.fields()[field];
  const Shape shape = storage_.shape(stored);
  State& state = states_[field];
  state.has_sizes = true;
  if (state.value != nullptr && !state.value->error_message.empty()) return false;
  const DataValue empty_value{.shape = {0}};
  const DataValue& value = state.value != nullptr ? *state.value : empty_value;
  state.has_shape = matches_shape(shape, value);
  if (!state.has_shape && state.value != nullptr)
    state.errors.push_back(make_shape_error(stored, shape, value));
  if (!state.has_shape || !state.errors.empty()) return false;
  if (!stored.elements->resize(std::ssize(value.reals))) throw std::bad_alloc();
  copy_elements(stored, shape, value, *stored.elements);
  state.is_usable = true;
  return true;
}

void InputReader::check(std::size_t field, const lower::Bound& bound) {
  const lower::Field& stored = storage_.fields()[field];
  const DeclaredInput& input = inputs_[field];
  const ast::Expr& expression = bound.is_upper ? *input.type->upper : *input.type->lower;
  State& state = states_[field];
  const DataValue& value = *state.value;
  if (value.reals.empty()) return;
  if (!bound.shape.empty() &&
      !std::ranges::equal(bound.shape, storage_.shape(stored).last(bound.shape.size()))) {
    return state.failures.push_back(
        make_diagnostic(Severity::Error, DiagnosticCode::Data, expression.span,
                        fmt::format("sizes must match, but {} is {} and this bound is {}", input.name,
                                    describe_shape(storage_.shape(stored)), describe_shape(bound.shape))));
  }
  // A NaN is reported once, and not at all if it represents an element that is already reported as invalid.
  const bool reports_nan = value.invalid_count == 0 && !value.is_imputed &&
                           stored.type.base != ast::Base::Int && (!bound.is_upper || !input.type->lower);
  const Diagnostics errors = find_bound_errors(stored, value, bound, expression, reports_nan);
  state.errors.append_range(errors);
  // Every size or bound that depends on it would fail too.
  if (!errors.empty() && input.rank == 0 && !(value.reals.front() >= 0)) state.is_usable = false;
}

void InputReader::record_failure(Diagnostic diagnostic) {
  if (diagnostic.code == DiagnosticCode::Evaluation) diagnostic.code = DiagnosticCode::Data;
  states_[*current_field_].failures.push_back(std::move(diagnostic));
  current_field_.reset();
}

/// Reports a value of the wrong rank, which is an error even if its declared sizes could not be evaluated.
void InputReader::check_rank(std::size_t field) {
  State& state = states_[field];
  const DataValue* value = state.value;
  if (state.has_sizes || value == nullptr || !value->error_message.empty() || value->reals.size() <= 1 ||
      std::ssize(value->shape) == inputs_[field].rank) {
    return;
  }
  state.errors.push_back(make_value_error(
      *value, fmt::format("{} is {}, but is declared with {}", inputs_[field].name,
                          describe_shape(value->shape), data::format_count(inputs_[field].rank, "size"))));
}

/// Returns whether `size` could not be deduced because a value that it sizes is invalid or has the wrong
/// rank.
bool InputReader::is_deduction_blocked(const DeclaredInput& size) const {
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const State& state = states_[k];
    if (state.errors.empty() || !is_sized_by(inputs_[k], size.variable)) continue;
    if (!state.value->error_message.empty() || std::ssize(state.value->shape) != inputs_[k].rank) return true;
  }
  return false;
}

bool InputReader::finish() {
  current_field_.reset();
  for (std::size_t k = 0; k < inputs_.size(); ++k) check_rank(k);
  for (std::size_t k = 0; k < inputs_.size(); ++k) collect_diagnostics(k);
  if (diagnostics_.empty()) account_ = format_account(inputs_, data_, deduced_);
  states_.clear();
  data_.clear();
  return diagnostics_.empty();
}

void InputReader::throw_errors() const {
  if (!diagnostics_.empty()) throw Error(diagnostics_);
}

void InputReader::collect_diagnostics(std::size_t field) {
  const State& state = states_[field];
  const DeclaredInput& input = inputs_[field];
  const auto add_at_declaration = [&](Severity severity, const char* predicate, Hint hint) {
    diagnostics_.push_back(make_diagnostic(severity, DiagnosticCode::Data, input.variable->span,
                                           input.name + predicate, std::move(hint)));
  };
  if (state.value == nullptr && !state.is_usable && !is_deduction_blocked(input))
    add_at_declaration(Severity::Error, " is missing from the data", get_missing_input_hint(input));

  const auto deduced = deduced_.find(input.name);
  for (Diagnostic error : state.errors) {
    if (deduced != deduced_.end()) {
      error.span = {};
      error.message += "; it comes from " + deduced->second.reason;
    }
    diagnostics_.push_back(std::move(error));
  }
  if (!state.errors.empty())
    add_at_declaration(Severity::Note, " is declared here", get_invalid_input_hint(field));

  for (const Diagnostic& failure : state.failures) {
    diagnostics_.push_back(failure);
    if (state.value == nullptr) continue;
    diagnostics_.push_back(
        {.severity = Severity::Note,
         .code = DiagnosticCode::Data,
         .message = fmt::format("{} comes from {}", input.name, data::describe_source(*state.value))});
  }
}

Hint InputReader::get_missing_input_hint(const DeclaredInput& input) const {
  for (const DeclaredInput& other : inputs_) {
    const auto size = deduced_.find(other.name);
    if (size == deduced_.end() || !size->second.overridden ||
        !data::equal_ignoring_case(other.name, input.name))
      continue;
    return {fmt::format("{} could be meant for {} or for {}; ",
                        data::describe_source(*size->second.overridden), other.name, input.name),
            OptionReference{Option::Column, input.name + "=" + other.name}, " resolves the ambiguity"};
  }
  for (const auto& [origin, names] : find_unused_names(inputs_, data_)) {
    const std::vector<std::string_view> candidates(names.begin(), names.end());
    const std::string suggestion = frontend::suggest(input.name, candidates);
    if (!suggestion.empty()) return fmt::format("{} It is in {}", suggestion, origin);
  }
  if (input.rank == 1)
    return {"a column of another name can fill it: ",
            OptionReference{Option::Column, input.name + "=COLUMN"}};
  if (input.rank == 2)
    return {"columns of a table can fill it: ", OptionReference{Option::Matrix, input.name + "=A,B,C"}};
  if (input.rank > 2) return {};
  Hint hint{"give it in a file, or with ", OptionReference{Option::Set, input.name + "=VALUE"}};
  if (input.is_size) {
    const auto sized =
        std::ranges::find_if(inputs_, [&](const auto& other) { return is_sized_by(other, input.variable); });
    hint.parts.emplace_back(fmt::format(", unless the size of {} is to determine it", sized->name));
  }
  return hint;
}

Hint InputReader::get_invalid_input_hint(std::size_t field) const {
  const DeclaredInput& input = inputs_[field];
  const State& state = states_[field];
  const DataValue& value = *state.value;
  if (!value.error_message.empty()) return {};
  if (value.table && !state.has_shape && std::ssize(value.shape) != input.rank) {
    if (input.rank == 0)
      return {"a column cannot be one number; rename it, and use ",
              OptionReference{Option::Set, input.name + "=VALUE"}};
    if (input.rank == 2) return {OptionReference{Option::Matrix, input.name + "=A,B,C"}, " gathers columns"};
  }
  for (const DataValue::InvalidElement& element : value.invalid_elements) {
    if (!element.hint.parts.empty()) return element.hint;
  }
  if (value.table && value.invalid_count > 1 && value.invalid_count == value.reals.size() &&
      value.invalid_elements.front().is_text)
    return {OptionReference{Option::Codes, input.name}, " turns text into the codes 1, 2, ..."};
  if (has_missing_elements(value) && !input.is_size) {
    return {OptionReference{Option::Impute, input.name}, " makes missing values parameters, and ",
            OptionReference{Option::DropIncomplete}, " leaves out a table's incomplete rows"};
  }
  std::vector<std::string> sizes;
  for (const DeclaredInput& size : inputs_) {
    if (state.has_shape || !state.has_sizes || !size.is_size || !is_sized_by(input, size.variable)) continue;
    const DataValue& given = data_.at(size.name);
    const auto deduced = deduced_.find(size.name);
    sizes.push_back(
        fmt::format("{} is {}, from {}", size.name, given.reals.front(),
                    deduced != deduced_.end() ? deduced->second.reason : data::describe_source(given)));
  }
  return fmt::to_string(fmt::join(sizes, "; "));
}

}  // namespace ppc::model
