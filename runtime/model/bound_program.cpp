#include "runtime/model/bound_program.h"

#include <fmt/format.h>

#include <set>

#include "ppc/error.h"
#include "ppc/random.h"
#include "runtime/model/columns.h"
#include "runtime/model/factor_graph.h"
#include "runtime/model/imputation.h"
#include "runtime/model/inputs_reader.h"
#include "runtime/model/states.h"
#include "support/fingerprint.h"
#include "support/fork_guard.h"

namespace ppc::model {
namespace {

/// Chains use the low stream numbers.
constexpr std::uint64_t kTransformedDataStream = ~std::uint64_t{0};

struct PipelineSpec {
  int derivative_order;
  Compile compile;
};

PipelineSpec get_pipeline_spec(Build::Kind kind) {
  using enum Build::Kind;
  switch (kind) {
    case Gradient:
    case GuardedGradient: return {1, compile_gradient};
    case DirectionalDerivative: return {1, compile_directional_derivative};
    case HessianProduct: return {2, compile_hessian_product};
    // A solver may fail only when it also computes derivatives, and that failure must be explained too.
    case JointDensity:
    case Explanation: return {1, compile};
    default: return {0, compile};
  }
}

/// Returns the name, shape and hash of each input, in an order that is independent of the declarations.
std::string format_input_hashes(const lower::Storage& storage, std::size_t input_count) {
  std::set<std::string> lines;
  for (const lower::Field& field : storage.fields().first(input_count)) {
    const std::string_view bytes(static_cast<const char*>(field.elements->data),
                                 field.elements->size * sizeof(double));
    lines.insert(
        fmt::format("{}[{}] {}", field.name, fmt::join(storage.shape(field), ","), fingerprint(bytes)));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

BoundProgram::BoundProgram(const ast::Program& program, Data data, ModelOptions options, CodeCache* cache)
    : program_(program), cache_(cache), options_(std::move(options)), storage_(program_) {
  bind_data(std::move(data));
  storage_.freeze(options_.optimize ? ir::Array::State::Bound : ir::Array::State::ReadOnly);
  variables_ = lay_out_variables(program_, storage_);
}

Data BoundProgram::copy_data() const {
  Data data;
  for (const lower::Field& field : storage_.fields().first(get_declared_inputs(program_).size())) {
    data[field.name] = copy_to_data_value(field.type, storage_.shape(field), *field.elements);
  }
  mark_imputed_values(program_, data);
  return data;
}

void BoundProgram::bind_data(Data data) {
  for (const auto& [name, value] : data) require_consistent(name, value);
  const CompiledFunction function = [&] {
    const ForkGuard guard;
    return compile_function([&] { return lower::lower_prepare(program_, storage_); }, compile,
                            {.optimize = false, .cancel = options_.cancel, .cache = cache_});
  }();
  Rng rng(options_.seed, kTransformedDataStream);
  Runner runner(options_);
  runner.context.rng = &rng;
  InputReader reader(program_, storage_, std::move(data), options_.encoding);
  runner.host.data = &reader;
  runner.host.read = [&](std::size_t field, const abi::Span&) { return reader.read(field); };
  while (runner.run(function, Runner::Output::Printed) != abi::Status::Ok) {
    reader.throw_errors();
    if (!reader.is_reading()) throw Error(runner.describe_failure());
    reader.record_failure(runner.describe_failure());
  }
  data_account_ = reader.get_account();
  encoding_ = reader.get_encoding();
  const bool is_random = rng != Rng(options_.seed, kTransformedDataStream);
  data_fingerprint_ = fingerprint(format_input_hashes(storage_, get_declared_inputs(program_).size()) +
                                  (storage_.has_imputed_data() ? "\nimputed" : "") +
                                  (is_random ? fmt::format("\nseed {}", options_.seed) : ""));
}

std::string BoundProgram::compute_source_fingerprint() const {
  std::string parts;
  for (const auto& file : program_.files) parts += fingerprint(file->text);
  return fingerprint(parts);
}

CompiledFunction BoundProgram::compile_build(const Build& build, const std::atomic<bool>* cancel) const {
  using Kind = Build::Kind;
  const PipelineSpec spec = get_pipeline_spec(build.kind);
  const lower::Options lowering{
      .explain = !build.optimize,
      .derivative_order = spec.derivative_order,
      .drop_constants = build.drop_constants,
      .jacobian = build.jacobian,
      .reject_zero_density = build.kind == (storage_.has_states() ? Kind::JointDensity : Kind::Explanation),
      .speculate = build.optimize && build.kind == Kind::Gradient};
  const auto lower = [&] {
    switch (build.kind) {
      case Kind::Unconstrain: return lower::lower_unconstrain(program_, storage_);
      case Kind::Generate:
        return lower::lower_generate(program_, storage_, lowering, static_cast<std::size_t>(build.last));
      case Kind::JointDensity: return lower::lower_density(program_, storage_, lowering);
      case Kind::DrawStates: return lower_state_sampler(*this, build.optimize, cancel);
      default: return lower_marginal_density(*this, lowering, cancel);
    }
  };
  PipelineOptions pipeline{.optimize = build.optimize,
                           .assume_finite = build.kind == Kind::Gradient,
                           .vector_width = options_.vector_width,
                           .cancel = cancel,
                           .cache = cache_};
  if (build.kind == Kind::Gradient && !options_.dump_after.empty()) {
    pipeline.dump_after = options_.dump_after;
    pipeline.dump = options_.dump;
    if (options_.dump && std::ranges::contains(options_.dump_after, "factors"))
      options_.dump(format_factor_graph(*this, cancel));
  }
  return compile_function(lower, spec.compile, pipeline);
}

const CompiledFunction& BoundProgram::get_function(const Build& build,
                                                   const std::atomic<bool>* cancel) const {
  const ForkGuard guard;
  std::unique_lock lock(slots_mutex_);
  Slot& slot = slots_[build];
  lock.unlock();
  const std::scoped_lock compile_mutex(slot.compile_mutex);
  if (!slot.function) slot.function = std::make_unique<const CompiledFunction>(compile_build(build, cancel));
  return *slot.function;
}

}  // namespace ppc::model
