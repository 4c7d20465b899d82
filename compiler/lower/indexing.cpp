#include "compiler/lower/indexing.h"

#include <algorithm>
#include <memory>

#include "compiler/lower/message.h"

namespace ppc::lower {
namespace {

/// Maps indices of a result to indices of its base. `read` is false if they are only for a label.
using IndexMap = std::function<Indices(const Indices& at, bool read)>;

void describe_extent(Message& message, const Tensor& base, std::size_t axis) {
  message.add(" is out of range: ").name(base, "the container").add(" has ");
  if (base.is_matrix && axis + 2 >= base.rank()) {
    message.add(base.shape[axis]).add(axis + 2 == base.rank() ? " rows" : " columns");
  } else {
    message.add("size ").shape(base);
  }
}

Label relabel(const Label& label, const IndexMap& map) {
  if (label.name.empty()) return {};
  return {label.name, [outer = label.subscripts, map](const Indices& at) {
            const Indices indices = map(at, false);
            return outer ? outer(indices) : indices;
          }};
}

/// Reads `base` through `map`. The caller sets the shape.
Tensor rearrange(ir::Builder& b, const Tensor& base, const IndexMap& map) {
  Tensor result{.type = base.type, .is_cheap = base.is_cheap, .label = relabel(base.label, map)};
  for (const View& source : base.reads()) result.sources.push_back({source.buffer});
  auto shared = std::make_shared<const Tensor>(base);
  if (base.view.buffer == nullptr) {
    result.compute = [&b, shared, map](const Indices& at) { return element(b, *shared, map(at, true)); };
  } else {
    result.view.buffer = base.view.buffer;
    result.locate = [&b, shared, map](const Indices& at) { return position(b, *shared, map(at, true)); };
  }
  return result;
}

/// Returns a view of the buffer of `base`, for which `map` gives the labels. The caller sets the shape.
Tensor restride(const Tensor& base, ir::Value offset, Indices strides, const IndexMap& map) {
  return {.type = base.type,
          .view = {base.view.buffer, offset, std::move(strides)},
          .ownership = std::min(base.ownership, Ownership::Stable),
          .label = relabel(base.label, map)};
}

ir::Value selected_index(ir::Builder& b, const Selection& selection, ir::Value position, bool read) {
  if (position == nullptr) return nullptr;
  if (selection.lookup) return selection.lookup(position, read);
  return selection.backwards ? b.sub(selection.start, position) : b.add(selection.start, position);
}

Tensor select_strided(ir::Builder& b, const Tensor& base, const std::vector<Selection>& selections,
                      const IndexMap& map) {
  Indices starts;
  Indices strides;
  for (std::size_t axis = 0; axis < base.rank(); ++axis) {
    const Selection& selection = selections[axis];
    const ir::Value stride = base.view.strides[axis];
    starts.push_back(selection.start);
    if (selection.count != nullptr) strides.push_back(selection.backwards ? b.neg(stride) : stride);
  }
  return restride(base, position(b, base, starts), std::move(strides), map);
}

}  // namespace

Selection single(const Context& context, const Tensor& base, std::size_t axis, const Tensor& index) {
  ir::Builder& b = context.b;
  const ir::Value is_in_bounds =
      b.create_and(b.le(b.integer(1), index.value), b.le(index.value, base.shape[axis]));
  context.check(is_in_bounds, abi::Status::Fatal, [&](Message& message) {
    message.add("index ");
    if (!index.label.name.empty()) message.name(index, "").add(" = ");
    describe_extent(message.add(index.value), base, axis);
  });
  return {.start = b.sub(index.value, b.integer(1))};
}

Selection range(const Context& context, const Tensor& base, std::size_t axis, ir::Value first,
                ir::Value last) {
  ir::Builder& b = context.b;
  const ir::Value start = b.sub(first, b.integer(1));
  const ir::Value length = b.sub(last, start);
  const ir::Value is_in_bounds = b.create_and(b.le(b.integer(1), first), b.le(last, base.shape[axis]));
  // Extreme bounds of opposite sign give a length that wraps around to a positive one.
  const ir::Value is_valid = last->range.finite() && first->range.finite()
                                 ? is_in_bounds
                                 : b.create_and(is_in_bounds, b.le(first, last));
  const ir::Value is_empty = is_valid->is_int(1) ? is_valid : b.le(length, b.integer(0));
  context.check(b.create_or(is_valid, is_empty), abi::Status::Fatal, [&](Message& message) {
    describe_extent(message.add("the slice ").add(first).add(":").add(last), base, axis);
  });
  return {.start = start, .count = b.apply(ir::Op::Max, {length, b.integer(0)})};
}

Selection multiple(const Context& context, const Tensor& base, std::size_t axis, const Tensor& indices) {
  // An assignment through these indices must not change them midway.
  const bool overlaps = std::ranges::contains(indices.reads(), base.view.buffer, &View::buffer);
  const auto list = std::make_shared<const Tensor>(overlaps ? copy(context.b, indices) : indices);
  const Tensor extent{.shape = base.shape, .is_matrix = base.is_matrix, .label = base.label};
  Selection selection{.count = indices.shape[0]};
  for (const View& source : list->reads()) selection.sources.push_back({source.buffer});
  selection.lookup = [context, extent, axis, list](ir::Value position, bool check) {
    const Tensor index = load_element(context.b, *list, {position});
    return check ? single(context, extent, axis, index).start
                 : context.b.sub(index.value, context.b.integer(1));
  };
  return selection;
}

Tensor select(ir::Builder& b, const Tensor& base, std::vector<Selection> selections) {
  if (selections.empty()) return base;
  for (std::size_t axis = selections.size(); axis < base.rank(); ++axis) {
    selections.push_back({.start = b.integer(0), .count = base.shape[axis]});
  }
  const IndexMap map = [&b, selections](const Indices& at, bool read) {
    Indices indices;
    auto next = at.begin();
    for (const Selection& selection : selections) {
      indices.push_back(selection.count == nullptr ? selection.start
                                                   : selected_index(b, selection, *next++, read));
    }
    return indices;
  };
  const bool gathers = std::ranges::any_of(selections, [](const Selection& s) { return s.start == nullptr; });
  Tensor result =
      base.is_strided() && !gathers ? select_strided(b, base, selections, map) : rearrange(b, base, map);
  for (const Selection& selection : selections) {
    if (selection.count != nullptr) result.shape.push_back(selection.count);
    result.sources.append_range(selection.sources);
  }
  result.is_cheap &= !gathers;
  result.is_matrix =
      base.is_matrix && selections.back().count != nullptr && selections.end()[-2].count != nullptr;
  return result;
}

Tensor part(ir::Builder& b, const Tensor& base, const Indices& leading) {
  std::vector<Selection> selections;
  for (const ir::Value index : leading) selections.push_back({.start = index});
  return select(b, base, std::move(selections));
}

Tensor load_element(ir::Builder& b, const Tensor& base, const Indices& indices) {
  Tensor result = scalar(element(b, base, indices));
  result.label = relabel(base.label, [indices](const Indices&, bool) { return indices; });
  return result;
}

Tensor transpose(ir::Builder& b, const Tensor& base) {
  if (!base.is_matrix) return base;
  const IndexMap swap = [](const Indices& at, bool) { return Indices{at[1], at[0]}; };
  Tensor result = base.is_strided() ? restride(base, base.view.offset, swap(base.view.strides, false), swap)
                                    : rearrange(b, base, swap);
  result.shape = swap(base.shape, false);
  result.is_matrix = true;
  return result;
}

Tensor repeat(ir::Builder& b, const Tensor& base, const Indices& counts) {
  const auto added = std::ssize(counts);
  Tensor result = rearrange(b, materialize_if_expensive(b, base), [added](const Indices& at, bool) {
    return Indices(at.begin() + added, at.end());
  });
  result.shape = counts;
  result.shape.append_range(base.shape);
  result.is_matrix = base.is_matrix;
  return result;
}

}  // namespace ppc::lower
