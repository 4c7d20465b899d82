#include "compiler/factors/schedule.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <ranges>

#include "compiler/factors/partition.h"

namespace ppc::factors {
namespace {

struct ShapeHash {
  std::size_t operator()(const Shape& shape) const {
    std::size_t hash = 0;
    for (const Step& step : shape) {
      hash = hash * 31 +
             (static_cast<std::size_t>(step.kind) << 8U | static_cast<std::size_t>(step.function.op));
      for (const std::int32_t operand : step.operands) hash = hash * 31 + operand;
    }
    return hash;
  }
};

/// Lists the steps and the columns of each row of a partition.
class RowBuilder {
 public:
  RowBuilder(const Circuit& circuit, const Roots& roots, Schedule& schedule)
      : circuit_(circuit),
        roots_(roots),
        schedule_(schedule),
        visits_(circuit.size()),
        levels_(circuit.size(), kNotStored) {}

  /// Requires the rows whose nodes it loads to have been built.
  Row build(const Partition::Cluster& cluster) {
    ++row_count_;
    steps_.clear();
    row_ = {.stored = cluster.stored, .first_column = schedule_.columns.size()};
    if (cluster.stored != kNoNode) {
      const Scalar stored = circuit_.get_value(cluster.stored);
      if (circuit_.get_operator(cluster.stored).kind == NodeKind::Call) {
        add_call(stored);
      } else {
        add_step({.kind = Step::Kind::Store, .operands = {add_value(stored)}}, {&stored, 1});
      }
    }
    for (const std::size_t root : cluster.roots) add_root(root);
    if (cluster.stored != kNoNode) levels_[cluster.stored] = row_.level;
    const auto [entry, is_new] = shapes_.try_emplace(steps_, static_cast<std::int32_t>(shapes_.size()));
    if (is_new) schedule_.shapes.push_back(steps_);
    row_.shape = entry->second;
    return row_;
  }

 private:
  std::int32_t add_step(Step step, std::span<const Scalar> columns = {}) {
    step.column_count = static_cast<std::int32_t>(columns.size());
    schedule_.columns.append_range(columns);
    steps_.push_back(std::move(step));
    return static_cast<std::int32_t>(steps_.size() - 1);
  }

  void add_root(std::size_t index) {
    if (index < roots_.terms.size()) {
      const auto [node, coefficient] = roots_.terms[index];
      add_step({.kind = Step::Kind::AddTerm,
                .operands = {add_value(circuit_.get_value(node)), add_value(make_real(coefficient))}});
      return;
    }
    const Roots::Check& check = roots_.checks[index - roots_.terms.size()];
    add_step({.kind = Step::Kind::Check,
              .operands = {add_value(check.condition)},
              .failure = check.failure,
              .site = check.failure == abi::Status::Fatal ? check.site : abi::kNoSite});
  }

  void depend_on(Scalar value) {
    if (value.is_constant()) return;
    const bool is_result = circuit_.get_operator(value.node).kind == NodeKind::Result;
    row_.level =
        std::max(row_.level, 1 + levels_[is_result ? circuit_.get_operand(value, 0).node : value.node]);
  }

  void add_call(Scalar call) {
    std::vector<Scalar> columns(std::from_range, circuit_.get_operands(call.node));
    for (const Scalar argument : columns) depend_on(argument);
    columns.push_back(call);
    add_step({.function = circuit_.get_operator(call.node)}, columns);
  }

  std::int32_t add_value(Scalar value) {
    if (!value.is_constant() && circuit_.get_operator(value.node).kind == NodeKind::Literal)
      value = {.bits = circuit_.get_operator(value.node).index};
    if (value.is_constant())
      return add_step({.kind = Step::Kind::Constant, .function = {.type = value.type}}, {&value, 1});
    if (visits_[value.node].row != row_count_) {
      const std::int32_t step = add_node(value);
      visits_[value.node] = {row_count_, step};
    }
    return visits_[value.node].step;
  }

  std::int32_t add_node(Scalar value) {
    Operator function = circuit_.get_operator(value.node);
    if (function.kind == NodeKind::Result || levels_[value.node] != kNotStored) {
      depend_on(value);
      return add_step({.kind = Step::Kind::Load, .function = {.type = value.type}}, {&value, 1});
    }
    if (function.kind == NodeKind::Input) {
      const Scalar index = make_int(function.index);
      function.index = std::min<std::int64_t>(function.index, 0);
      return add_step({.kind = Step::Kind::Input, .function = function}, {&index, 1});
    }
    const std::span<const Scalar> operands = circuit_.get_operands(value.node);
    const std::size_t value_count = function.kind == NodeKind::Polynomial ? 1 : operands.size();
    Step step{.function = function};
    for (const Scalar operand : operands.first(value_count)) step.operands.push_back(add_value(operand));
    return add_step(std::move(step), operands.subspan(value_count));
  }

  static constexpr std::int32_t kNotStored = -1;

  struct Visit {
    std::int32_t row = 0;
    std::int32_t step = 0;
  };

  const Circuit& circuit_;
  const Roots& roots_;
  Schedule& schedule_;
  boost::unordered_flat_map<Shape, std::int32_t, ShapeHash> shapes_;
  std::vector<Visit> visits_;
  std::vector<std::int32_t>
      levels_;  ///< Of the nodes that earlier rows store. A row computes all others itself.
  std::int32_t row_count_ = 0;
  Row row_;
  Shape steps_;
};

/// Returns a loop for each shape and level. From the first level of a shape that recurs at many levels, all
/// rows that store a node go into one loop instead. Rows that store nothing come last.
std::vector<Schedule::Loop> group_rows(std::vector<Row> rows, std::size_t shape_count) {
  constexpr std::size_t kMaxNarrowLevelCount = 12;
  constexpr std::size_t kMaxWideLevelCount = 64;
  constexpr std::size_t kMinWideLevelSize = 64;
  constexpr std::int32_t kLastLevel = std::numeric_limits<std::int32_t>::max();
  std::vector<boost::unordered_flat_set<std::int32_t>> levels(shape_count);
  std::vector<std::size_t> row_counts(shape_count);
  for (Row& row : rows) {
    ++row_counts[row.shape];
    if (row.stored == kNoNode) row.level = kLastLevel;
    levels[row.shape].insert(row.level);
  }
  const auto is_recurrent = [&](std::size_t shape) {
    return levels[shape].size() >
           std::clamp(row_counts[shape] / kMinWideLevelSize, kMaxNarrowLevelCount, kMaxWideLevelCount);
  };
  std::int32_t first_recurrent_level = kLastLevel;
  for (std::size_t shape = 0; shape < shape_count; ++shape) {
    if (is_recurrent(shape))
      first_recurrent_level = std::min(first_recurrent_level, std::ranges::min(levels[shape]));
  }
  std::map<std::pair<std::int32_t, std::int32_t>, Schedule::Loop> loops;
  for (const Row& row : rows) {
    const bool is_parallel = row.level == kLastLevel || row.level < first_recurrent_level ||
                             (row.level == first_recurrent_level && !is_recurrent(row.shape));
    loops[is_parallel ? std::pair(row.level, row.shape) : std::pair(kLastLevel - 1, 0)].push_back(row);
  }
  for (auto& [key, loop] : loops) std::ranges::stable_sort(loop, {}, &Row::level);
  return {std::from_range, loops | std::views::values | std::views::as_rvalue};
}

Schedule build_schedule(const Circuit& circuit, const Roots& roots, const PartitionOptions& options) {
  Schedule schedule;
  const Partition partition = partition_circuit(circuit, roots, options);
  RowBuilder builder(circuit, roots, schedule);
  std::vector<Row> rows;
  rows.reserve(partition.clusters.size());
  for (const Partition::Cluster& cluster : partition.clusters) rows.push_back(builder.build(cluster));
  schedule.loops = group_rows(std::move(rows), schedule.shapes.size());
  return schedule;
}

struct Nanoseconds {
  double to_compile = 0;
  double to_run = 0;
};

Nanoseconds estimate_time(const Schedule& schedule) {
  constexpr double kCompileTimePerStep = 150'000;
  constexpr double kStepsPerLoop = 15;
  constexpr double kTimePerStep = 0.1;
  constexpr double kTimePerAccess = 0.6;
  constexpr double kMinVectorizedRowCount = 4;
  constexpr double kScalarSlowdown = 3;
  Nanoseconds time;
  for (const Schedule::Loop& loop : schedule.loops) {
    std::map<std::int32_t, double> row_counts;
    for (const Row& row : loop) ++row_counts[row.shape];
    for (const auto& [index, row_count] : row_counts) {
      const Shape& shape = schedule.shapes[index];
      const auto step_count = static_cast<double>(shape.size());
      const auto access_count = static_cast<double>(std::ranges::count_if(shape, [](const Step& step) {
        return step.kind == Step::Kind::Load || step.kind == Step::Kind::Input ||
               step.kind == Step::Kind::Store;
      }));
      const bool is_vectorized =
          row_count >= kMinVectorizedRowCount && loop.front().level == loop.back().level;
      time.to_compile += kCompileTimePerStep * (row_count > 1 ? step_count + kStepsPerLoop : step_count / 2);
      time.to_run += row_count * (kTimePerStep * step_count * (is_vectorized ? 1 : kScalarSlowdown) +
                                  kTimePerAccess * access_count);
    }
  }
  return time;
}

}  // namespace

Schedule schedule_circuit(const Circuit& circuit, const Roots& roots, double call_count) {
  constexpr double kNegligibleCompileTime = 25e6;
  constexpr double kMaxCompileTime = 600e6;
  constexpr std::array kCandidates{PartitionOptions{128, true, false}, PartitionOptions{24, true, false},
                                   PartitionOptions{8, true, true}, PartitionOptions{1, false, true}};
  Schedule best;
  for (const PartitionOptions& options : kCandidates) {
    Schedule schedule = build_schedule(circuit, roots, options);
    const auto [compile_time, run_time] = estimate_time(schedule);
    const double time = compile_time + call_count * run_time;
    const bool is_acceptable = compile_time <= kMaxCompileTime || &options == &kCandidates.back();
    if (is_acceptable && time < best.estimated_time) {
      best = std::move(schedule);
      best.estimated_time = time;
      if (compile_time < std::max(kNegligibleCompileTime, time / 10)) break;
    }
  }
  return best;
}

}  // namespace ppc::factors
