#include "compiler/factors/marginalize.h"

#include <fmt/format.h>

#include <map>

#include "compiler/factors/emit_schedule.h"
#include "compiler/ir/effects.h"
#include "compiler/ir/table.h"
#include "compiler/lower/host.h"
#include "ppc/error.h"

namespace ppc::factors {
namespace {

class Marginalizer {
 public:
  Marginalizer(ir::Module& module, const MarginalOptions& options)
      : module_(module),
        density_(module.entry()),
        options_(options),
        log_density_(density_.get_param(ir::ParamRole::LogDensity)),
        dependents_(find_dependents(density_, density_.params.back())),
        circuit_(options.cancel),
        tabulator_(circuit_, options.domains) {}

  void run() {
    if (!ir::is_only_added_to(density_, log_density_)) {
      throw Error(DiagnosticCode::Unsupported,
                  "a program with integer parameters cannot call `target()` or a recursive `_lp` function",
                  "keep the sum in a local variable, and add that to the target");
    }
    const auto is_root = [&](const ir::Inst* inst) {
      return dependents_(inst) && inst->kernel != &lower::kPrintKernel &&
             (adds_term(density_, *inst) || ir::can_fail(*inst));
    };
    ir::InstSet inputs = find_dependents(density_, density_.get_param(ir::ParamRole::Point));
    ir::walk(density_.body, [&](const ir::Inst* inst) { inputs[inst] &= !dependents_(inst); });
    const Slice slice(density_, is_root, std::move(inputs));
    try {
      events_ = trace_density(density_, slice, options_.domains, circuit_, tabulator_);
      Plan best = make_plan(options_.goal);
      if (best.elimination.could_keep_zeros) {
        Goal goal = options_.goal;
        goal.keeps_zeros = true;
        if (Plan other = make_plan(goal); other.schedule.estimated_time < best.schedule.estimated_time)
          best = std::move(other);
      }
      emit(best.elimination, best.schedule, slice);
    } catch (const TraceFailure& failure) {
      report(failure);
    } catch (const NoPossibleState& cause) {
      report(cause);
    } catch (const FatalState& state) {
      throw Error(describe_failed_state(*state.event));
    }
  }

 private:
  struct Plan {
    Elimination elimination;
    Schedule schedule;
  };

  Plan make_plan(Goal goal) {
    Elimination elimination = eliminate_variables(events_, goal, options_.domains, circuit_, tabulator_);
    omit_message_values(elimination.roots.checks);
    Schedule schedule = schedule_circuit(circuit_, elimination.roots, options_.call_count);
    return {std::move(elimination), std::move(schedule)};
  }

  void emit(const Elimination& elimination, const Schedule& schedule, const Slice& slice) {
    const bool draws_states = options_.goal.draws_states;
    const std::ptrdiff_t statement_count = std::ssize(density_.body);
    const NodeStorage storage = emit_schedule(module_, circuit_, schedule, slice);
    ir::Builder b(density_);
    if (draws_states) {
      const auto get_slot = [&](Scalar weight) { return storage.slots[circuit_.materialize(weight).node]; };
      const ir::Value table = create_table(
          module_, ir::Type::Int, encode_conditionals(elimination.conditionals, options_.domains, get_slot));
      b.call(kDrawStatesKernel, {density_.params.back(), table, storage.buffer}, 1, abi::kNoSite);
    } else {
      b.add_to(log_density_, b.integer(0), b.real(elimination.roots.constant));
      density_.params.pop_back();
    }

    // Subroutines have been copied, so the originals can go.
    ir::Block joint(density_.body.begin(), density_.body.begin() + statement_count);
    ir::walk_blocks(joint, [&](ir::Block& block) {
      std::erase_if(block, [&](const ir::Inst* inst) {
        return dependents_(inst) ||
               (draws_states && (adds_term(density_, *inst) || inst->kernel == &lower::kPrintKernel));
      });
    });
    joint.append_range(std::span(density_.body).subspan(statement_count));
    density_.body = std::move(joint);
    if (!draws_states || !options_.goal.speculates) return;
    // No later pass infers tolerances, and the weights should use the SIMD algorithms.
    ir::walk(density_.body, [](ir::Inst* inst) {
      if (inst->is_math_call()) inst->tolerance = ir::Tolerance::Consistent;
    });
  }

  /// A check in the circuit stands for many states, so it has no values for the message of its original site.
  void omit_message_values(std::span<Roots::Check> checks) const {
    lower::Sites& sites = *options_.sites;
    std::map<std::int64_t, std::int64_t> replacements;
    for (Roots::Check& check : checks) {
      if (check.site == abi::kNoSite) continue;
      const auto [entry, is_new] = replacements.try_emplace(check.site, std::ssize(sites));
      if (is_new)
        sites.push_back(
            {sites[check.site].span, {}, {"this fails for some value of the integer parameters"}});
      check.site = entry->second;
    }
  }

  [[noreturn]] void throw_at(DiagnosticCode code, std::int64_t site, std::string message, Hint hint) const {
    if (site == abi::kNoSite) throw Error(code, std::move(message), std::move(hint));
    throw_error_at(code, (*options_.sites)[site].span, std::move(message), std::move(hint));
  }

  [[noreturn]] void report(const TraceFailure& failure) const {
    if (failure.cause == TraceFailure::Cause::TableTooLarge) report_table(failure);
    if (failure.cause == TraceFailure::Cause::CircuitTooLarge) {
      throw Error(DiagnosticCode::Limit,
                  fmt::format("summing out the integer parameters takes more than the limit of {} operands",
                              Circuit::kMaxOperandCount),
                  "narrow their bounds");
    }
    throw_at(DiagnosticCode::Unsupported, failure.site,
             "with integer parameters, the size of a container here must not depend on a real parameter or "
             "come from a recursive function",
             "compute the container with a loop, or before any use of an integer parameter");
  }

  [[noreturn]] void report_table(const TraceFailure& table) const {
    constexpr std::size_t kMaxNameCount = 4;
    std::vector<std::string> names;
    double log_size = 0;
    for (const Variable variable : table.variables) {
      if (names.size() < kMaxNameCount)
        names.push_back(fmt::format("`{}`", options_.format_variable(variable)));
      log_size += std::log10(options_.domains.count_states(variable));
    }
    if (table.variables.size() > names.size())
      names.back() = fmt::format("..., `{}`", options_.format_variable(table.variables.back()));
    constexpr double kMaxExactLogSize = 12;
    throw_at(DiagnosticCode::Limit, table.site,
             fmt::format(
                 "{} {}, and summing {} out needs a table of {} states, which is past the limit of {}",
                 table.variables.size() == 1 ? "this statement uses the integer parameter"
                                             : fmt::format("this statement couples the {} integer parameters",
                                                           table.variables.size()),
                 fmt::join(names, ", "), table.variables.size() == 1 ? "it" : "them",
                 log_size < kMaxExactLogSize ? fmt::format("{:.0f}", std::pow(10, log_size))
                                             : fmt::format("about 10^{:.0f}", log_size),
                 kMaxTableSize),
             "narrow their bounds, or make each statement depend on fewer of them");
  }

  [[noreturn]] void report(const NoPossibleState& cause) {
    Diagnostic error{
        .code = DiagnosticCode::Evaluation,
        .message = fmt::format("every value of {} has probability zero, whatever the real parameters are",
                               cause.variable == kNoVariable
                                   ? "the integer parameters"
                                   : fmt::format("`{}`", options_.format_variable(cause.variable))),
        .hint = "check its bounds against the data"};
    if (cause.event == nullptr) throw Error(std::move(error));
    Diagnostic example = describe_failed_state(*cause.event);
    example.severity = Severity::Note;
    throw Error(std::vector{std::move(error), std::move(example)});
  }

  /// Returns whether `table` has a false leaf, and sets the states on the path to it.
  static bool find_false_leaf(const Tabulator::Table& table, std::map<Variable, std::int32_t>& states) {
    if (table.is_leaf()) return table.leaf.equals(0);
    states[table.variable] = 0;
    for (const Tabulator::Table& branch : table.branches) {
      if (find_false_leaf(branch, states)) return true;
      states[table.variable] = branch.end_state;
    }
    states.erase(table.variable);
    return false;
  }

  /// Describes the failure of a check in the first state where it does not hold.
  Diagnostic describe_failed_state(const Event& check) {
    std::map<Variable, std::int32_t> states;
    find_false_leaf(tabulator_.tabulate(check.value), states);

    abi::Context context;
    context.failed_site = check.inst->site;
    bool has_message = check.inst->op == ir::Op::Check;
    for (std::size_t k = 0; k < check.arguments.size() && has_message; ++k) {
      has_message = !tabulator_.get_scope(check.arguments[k]).is_too_wide();
      const Tabulator::Table* table = &tabulator_.tabulate(has_message ? check.arguments[k] : Scalar{});
      while (!table->is_leaf())
        table = &*std::ranges::upper_bound(table->branches, states[table->variable], {},
                                           &Tabulator::Table::end_state);
      has_message &= table->leaf.is_constant();
      context.failure_values[k].integer = table->leaf.bits;
    }
    Diagnostic failure =
        has_message || context.failed_site == abi::kNoSite
            ? lower::describe_failure(*options_.sites, context)
            : make_diagnostic(Severity::Error, DiagnosticCode::Evaluation,
                              (*options_.sites)[context.failed_site].span, "this statement fails");
    std::vector<std::string> assignments;
    assignments.reserve(states.size());
    for (const auto& [variable, state] : states)
      assignments.push_back(fmt::format("`{}` is {}", options_.format_variable(variable),
                                        options_.domains.lower[variable] + state));
    if (!assignments.empty()) failure.message += fmt::format(", when {}", fmt::join(assignments, " and "));
    return failure;
  }

  ir::Module& module_;
  ir::Function& density_;
  const MarginalOptions& options_;
  ir::Value log_density_;
  ir::InstSet dependents_;
  Circuit circuit_;
  Tabulator tabulator_;
  std::vector<Event> events_;
};

}  // namespace

void marginalize(ir::Module& density, const MarginalOptions& options) {
  Marginalizer(density, options).run();
}

}  // namespace ppc::factors
