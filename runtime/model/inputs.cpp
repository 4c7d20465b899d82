#include "runtime/model/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/errors.h"
#include "runtime/data/text.h"
#include "runtime/data/values.h"

namespace ppc::model {
namespace {

bool is_empty(Shape shape) { return std::ranges::contains(shape, 0); }

bool has_one_element(Shape shape) { return std::ranges::count(shape, 1) == std::ssize(shape); }

/// Collects one kind of error in one variable: the first few elements individually, then a count of the rest.
class ElementErrorCollector {
 public:
  ElementErrorCollector(const lower::Field& field, const DataValue& value) : field_(field), value_(value) {}

  template <class Describe>
  void add(std::size_t position, Describe describe) {
    if (++count_ <= data::kMaxReportedElements) add_element_error(position, describe());
  }
  void add_count(std::size_t count) { count_ += count; }

  Diagnostics finish(std::string_view kind) && {
    if (count_ > errors_.size()) {
      errors_.push_back(make_value_error(
          value_, fmt::format("{} has {} {}", field_.name,
                              data::format_count(count_ - errors_.size(), "more element"), kind)));
    }
    return std::move(errors_);
  }

 private:
  void add_element_error(std::size_t position, const std::string& reason) {
    const bool is_scalar = field_.type.rank() == 0 && value_.reals.size() == 1;
    std::string element = data::element_name(field_.name, is_scalar ? Shape{} : value_.shape, position);
    std::size_t line = 0;
    if (value_.table) {
      const std::string& column = value_.columns[position % value_.columns.size()].name;
      if (column != field_.name) element += fmt::format(" (column {})", column);
      line = value_.table->lines[position / value_.columns.size()];
    }
    errors_.push_back(make_value_error(value_, fmt::format("{} {}", element, reason)));
    errors_.back().span.line = line;
  }

  const lower::Field& field_;
  const DataValue& value_;
  Diagnostics errors_;
  std::size_t count_ = 0;
};

Diagnostics find_invalid_element_errors(const lower::Field& field, const DataValue& value) {
  ElementErrorCollector collector(field, value);
  for (const DataValue::InvalidElement& element : value.invalid_elements)
    collector.add(element.position, [&] { return element.reason; });
  collector.add_count(value.invalid_count - value.invalid_elements.size());
  return std::move(collector).finish("without a usable number");
}

Diagnostics find_integer_errors(const lower::Field& field, const DataValue& value) {
  ElementErrorCollector collector(field, value);
  for (std::size_t k = 0; k < value.reals.size(); ++k) {
    const double x = value.reals[k];
    if (std::abs(x) < 0x1p63 && x == static_cast<double>(static_cast<std::int64_t>(x))) continue;
    if (std::isnan(x) && (value.invalid_count > 0 || value.is_imputed)) continue;
    collector.add(k, [&] {
      return fmt::format("is {}, but must be an integer{}", x,
                         std::abs(x) >= 0x1p63 ? " that fits in 64 bits" : "");
    });
  }
  return std::move(collector).finish("with no integer");
}

/// Converts the row-major `position` of an element to its index in `bound`, which has the standard layout.
std::size_t get_bound_index(const lower::Bound& bound, bool is_matrix, std::size_t position) {
  if (!is_matrix) return position;
  const std::size_t rows = bound.shape.end()[-2];
  const std::size_t cols = bound.shape.back();
  const std::size_t matrix_offset = position % (rows * cols);
  return position - matrix_offset + matrix_offset % cols * rows + matrix_offset / cols;
}

template <class T>
Diagnostics compare_with_bound(const lower::Field& field, const DataValue& value, const lower::Bound& bound,
                               const ast::Expr& expression, bool reports_nan) {
  const T* limits = static_cast<const T*>(bound.elements.data);
  const bool is_exact = std::is_integral_v<T> && !value.integers.empty();
  const bool is_matrix = expression.type.base == ast::Base::Matrix;
  const std::string_view bound_text = expression.span.text();
  ElementErrorCollector collector(field, value);
  for (std::size_t k = 0; k < value.reals.size(); ++k) {
    const T limit = limits[bound.shape.empty() ? 0 : get_bound_index(bound, is_matrix, k)];
    const auto holds = [&](auto x) { return bound.is_upper ? x <= limit : x >= limit; };
    const double x = value.reals[k];
    if (std::isnan(x) ? !reports_nan : is_exact && x == std::floor(x) ? holds(value.integers[k]) : holds(x))
      continue;
    collector.add(k, [&] {
      return fmt::format("is {}, but must be at {} {}{}", data::format_element(value, k),
                         bound.is_upper ? "most" : "least", limit,
                         data::parse_number(bound_text) ? "" : fmt::format(" ({})", bound_text));
    });
  }
  return std::move(collector).finish(bound.is_upper ? "above the upper bound" : "below the lower bound");
}

/// Converts row-major to column-major, in blocks of rows that fit in the cache.
void transpose(const double* source, std::int64_t rows, std::int64_t cols, double* destination) {
  constexpr std::int64_t kBlockRowCount = 64;
  for (std::int64_t top = 0; top < rows; top += kBlockRowCount) {
    const std::int64_t bottom = std::min(top + kBlockRowCount, rows);
    for (std::int64_t j = 0; j < cols; ++j) {
      for (std::int64_t i = top; i < bottom; ++i) destination[j * rows + i] = source[i * cols + j];
    }
  }
}

}  // namespace

Diagnostic make_value_error(const DataValue& value, std::string message) {
  return data::make_data_error(value.origin.empty() ? "data" : value.origin, std::move(message));
}

std::string describe_shape(Shape shape) {
  return shape.empty() ? "a single number" : fmt::format("of size {}", fmt::join(shape, " x "));
}

void require_consistent(std::string_view name, const DataValue& value) {
  double count = 1;
  for (const std::int64_t size : value.shape) count *= size < 0 ? std::nan("") : static_cast<double>(size);
  const bool integers_agree = value.integers.empty() || value.integers.size() == value.reals.size();
  if (!value.error_message.empty() || (count == static_cast<double>(value.reals.size()) && integers_agree))
    return;
  throw Error(DiagnosticCode::Data,
              fmt::format("{} is {}, but has {} elements", name, describe_shape(value.shape),
                          integers_agree ? value.reals.size() : value.integers.size()));
}

Diagnostics find_element_errors(const lower::Field& field, const DataValue& value) {
  if (!value.error_message.empty()) return {make_value_error(value, value.error_message)};
  Diagnostics errors = find_invalid_element_errors(field, value);
  if (field.type.base == ast::Base::Int) {
    std::ranges::move(find_integer_errors(field, value), std::back_inserter(errors));
  }
  return errors;
}

bool matches_shape(Shape shape, const DataValue& value) {
  return std::ranges::equal(shape, value.shape) || (is_empty(shape) && value.reals.empty()) ||
         (has_one_element(shape) && value.reals.size() == 1);
}

Diagnostic make_shape_error(const lower::Field& field, Shape shape, const DataValue& value) {
  return make_value_error(value, fmt::format("{} is {}, but is declared to be {}", field.name,
                                             describe_shape(value.shape), describe_shape(shape)));
}

Diagnostics find_bound_errors(const lower::Field& field, const DataValue& value, const lower::Bound& bound,
                              const ast::Expr& expression, bool reports_nan) {
  const auto check =
      expression.type.base == ast::Base::Int ? compare_with_bound<std::int64_t> : compare_with_bound<double>;
  return check(field, value, bound, expression, reports_nan);
}

void copy_elements(const lower::Field& field, Shape shape, const DataValue& value,
                   const abi::Span& elements) {
  if (field.type.base == ast::Base::Matrix) {
    const std::int64_t rows = shape.end()[-2];
    const std::int64_t cols = shape.back();
    for (std::int64_t start = 0; start < std::ssize(value.reals); start += rows * cols) {
      transpose(value.reals.data() + start, rows, cols, elements.reals() + start);
    }
  } else if (field.type.base != ast::Base::Int) {
    std::ranges::copy(value.reals, elements.reals());
  } else {
    for (std::size_t k = 0; k < value.reals.size(); ++k) {
      elements.integers()[k] = std::isnan(value.reals[k]) ? lower::kMissingInteger
                               : value.integers.empty()   ? static_cast<std::int64_t>(value.reals[k])
                                                          : value.integers[k];
    }
  }
  // The data's fingerprint must not depend on which NaN marks a missing element.
  if (value.is_imputed && field.type.base != ast::Base::Int) {
    std::replace_if(
        elements.reals(), elements.reals() + value.reals.size(), [](double x) { return std::isnan(x); },
        std::nan(""));
  }
}

DataValue copy_to_data_value(const ast::Type& type, Shape shape, const abi::Span& elements) {
  DataValue value{.shape = {shape.begin(), shape.end()}};
  if (type.base == ast::Base::Int) {
    value.integers.assign(elements.integers(), elements.integers() + elements.size);
    value.reals.assign(value.integers.begin(), value.integers.end());
  } else if (type.base == ast::Base::Matrix) {
    value.reals.resize(elements.size);
    const std::int64_t rows = shape.end()[-2];
    const std::int64_t cols = shape.back();
    for (std::int64_t start = 0; start < elements.size; start += rows * cols) {
      transpose(elements.reals() + start, cols, rows, value.reals.data() + start);
    }
  } else {
    value.reals.assign(elements.reals(), elements.reals() + elements.size);
  }
  return value;
}

void check_and_copy(const lower::Field& field, Shape shape, const DataValue& value,
                    const abi::Span& elements) {
  require_consistent(field.name, value);
  Diagnostics errors = find_element_errors(field, value);
  if (value.error_message.empty() && !matches_shape(shape, value))
    errors.push_back(make_shape_error(field, shape, value));
  if (!errors.empty()) throw Error(std::move(errors));
  copy_elements(field, shape, value, elements);
}

}  // namespace ppc::model
