#include "compiler/lower/intrinsics.h"

#include "compiler/lower/indexing.h"
#include "compiler/lower/target.h"
#include "ppc/error.h"

namespace ppc::lower {
namespace {

/// The sizes of the first argument, without those inside its tuples.
Indices get_shape(const IntrinsicCall& call) {
  Indices shape = call.leaves(0).front().shape;
  shape.resize(call.argument(0).type.rank());
  return shape;
}

Leaves num_elements(const IntrinsicCall& call) { return {scalar(product(call.context.b, get_shape(call)))}; }

Leaves size(const IntrinsicCall& call) {
  return call.argument(0).type.array_rank > 0 ? Leaves{scalar(get_shape(call).front())} : num_elements(call);
}

Leaves dims(const IntrinsicCall& call) {
  std::vector<Tensor> sizes;
  for (const ir::Value size : get_shape(call)) sizes.push_back(scalar(size));
  return {stack(call.context, call.result, sizes)};
}

Leaves rows(const IntrinsicCall& call) {
  const Indices shape = get_shape(call);
  return {
      scalar(call.argument(0).type.base == ast::Base::RowVector ? call.context.b.integer(1) : shape.front())};
}

Leaves cols(const IntrinsicCall& call) {
  const Indices shape = get_shape(call);
  return {scalar(call.argument(0).type.base == ast::Base::Vector ? call.context.b.integer(1) : shape.back())};
}

Leaves rep_array(const IntrinsicCall& call) {
  Leaves leaves = call.leaves(0);
  Indices counts;
  for (std::size_t k = 1; k < call.arity(); ++k) counts.push_back(call.context.checked_size(call.tensor(k)));
  for (Tensor& leaf : leaves) {
    leaf = repeat(call.context.b, leaf, counts);
    call.context.check_element_count(leaf.shape);
  }
  return leaves;
}

Tensor concatenate(const Context& context, const Tensor& front, const Tensor& back) {
  Emitter& b = context.b;
  // An empty array takes the inner sizes of the other.
  Indices shape{b.add(front.shape[0], back.shape[0])};
  for (std::size_t axis = 1; axis < front.rank(); ++axis) {
    shape.push_back(b.select(b.eq(front.shape[0], b.integer(0)), back.shape[axis], front.shape[axis]));
  }
  const Tensor result = allocate(b, front.type, shape, front.is_matrix);
  const auto copy_to = [&](const Tensor& source, ir::Value start) {
    const Tensor destination = select(b, result, {{.start = start, .count = source.shape[0]}});
    context.check_same_shape(destination, source);
    store(b, destination, source);
  };
  copy_to(front, b.integer(0));
  copy_to(back, front.shape[0]);
  return result;
}

Leaves append_array(const IntrinsicCall& call) {
  Leaves leaves = promote(call.context.b, call.leaves(0), call.result);
  const Leaves more = promote(call.context.b, call.leaves(1), call.result);
  for (std::size_t k = 0; k < leaves.size(); ++k) leaves[k] = concatenate(call.context, leaves[k], more[k]);
  return leaves;
}

Leaves select_each(ir::Builder& b, Leaves leaves, const Selection& selection) {
  for (Tensor& leaf : leaves) leaf = select(b, leaf, {selection});
  return leaves;
}

/// The `count` elements that follow the first `skipped`.
Leaves slice(const Context& context, Leaves leaves, ir::Value skipped, ir::Value count) {
  Emitter& b = context.b;
  const Selection selection =
      range(context, leaves.front(), 0, b.add(skipped, b.integer(1)), b.add(skipped, count));
  return select_each(b, std::move(leaves), {.start = selection.start, .count = count});
}

Leaves head(const IntrinsicCall& call) {
  Leaves leaves = call.leaves(0);
  return slice(call.context, std::move(leaves), call.context.b.integer(0),
               call.context.checked_size(call.tensor(1)));
}

Leaves tail(const IntrinsicCall& call) {
  Leaves leaves = call.leaves(0);
  const ir::Value count = call.context.checked_size(call.tensor(1));
  const ir::Value skipped = call.context.b.sub(leaves.front().shape[0], count);
  return slice(call.context, std::move(leaves), skipped, count);
}

Leaves segment(const IntrinsicCall& call) {
  Leaves leaves = call.leaves(0);
  const ir::Value skipped = call.context.b.sub(call.tensor(1).value, call.context.b.integer(1));
  return slice(call.context, std::move(leaves), skipped, call.context.checked_size(call.tensor(2)));
}

Leaves reverse(const IntrinsicCall& call) {
  Emitter& b = call.context.b;
  Leaves leaves = call.leaves(0);
  const ir::Value count = leaves.front().shape[0];
  return select_each(b, std::move(leaves),
                     {.start = b.sub(count, b.integer(1)), .count = count, .backwards = true});
}

Intrinsics make_intrinsic_table() {
  Intrinsics all{
      {"size", size},
      {"num_elements", num_elements},
      {"dims", dims},
      {"rows", rows},
      {"cols", cols},
      {"transpose",
       [](const IntrinsicCall& call) { return Leaves{transpose(call.context.b, call.tensor(0))}; }},
      {"to_array_1d",
       [](const IntrinsicCall& call) { return Leaves{flatten(call.context.b, call.tensor(0))}; }},
      {"rep_array", rep_array},
      {"append_array", append_array},
      {"head", head},
      {"tail", tail},
      {"segment", segment},
      {"reverse", reverse},
      {"target",
       [](const IntrinsicCall& call) { return Leaves{scalar(get_current_target(call.context.b))}; }},
  };
  all.merge(library_forms());
  all.merge(higher_order_functions());
  return all;
}

}  // namespace

Leaves evaluate_intrinsic(const IntrinsicCall& call) {
  static const Intrinsics intrinsics = make_intrinsic_table();
  const auto found = intrinsics.find(call.node.name);
  if (found == intrinsics.end()) {
    throw_error_at(DiagnosticCode::Unsupported, call.context.span,
                   "ppc cannot run `" + call.node.name + "` yet");
  }
  return found->second(call);
}

}  // namespace ppc::lower
