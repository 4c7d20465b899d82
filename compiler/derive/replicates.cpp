#include "compiler/derive/replicates.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/derive/draw.h"
#include "compiler/derive/element_path.h"
#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/syntax_tree.h"
#include "compiler/frontend/types.h"

namespace ppc::derive {
namespace {

using namespace ast;
using namespace tree;
using frontend::fail;

class Replicator {
 public:
  explicit Replicator(const Context& context) : context_(context), rewriter_(context.rewriter) {
    for_each_statement(context.model, [&](const Stmt& statement, const Controls&) {
      positions_.emplace(&statement, positions_.size());
    });
  }

  void add_replicates(const VariableSet& unknown) {
    const auto& observations = context_.factorization.observations;
    for (const Observation* observation : observations) declare_replicate(*observation, unknown);
    for (const Observation* observation : observations) check_order(*observation);
    // An element that is read before it is drawn must not pass for a draw.
    if (!recurrent_.empty()) append_model_copy(std::bind_front(&Replicator::format_erasure, this));
    rewriter_.copier.replace_expression = [&](const Expr& expr) -> ExprPtr {
      const auto found = replicates_.find(get_variable(expr));
      if (found == replicates_.end() || found->second->type != expr.type) return nullptr;
      return frontend::make_expr(Name{found->second->name, found->second}, expr.span, expr.type);
    };
    append_model_copy(std::bind_front(&Replicator::format_simulation, this));
  }

 private:
  [[noreturn]] static void fail_variate(const Observation& observation) {
    fail(observation.variate->span,
         "cannot replicate this variate, which is not a variable of the data or a part of one",
         "give it a name in transformed data, and put that name left of `~`");
  }

  /// Returns the vector or array of the data block if `outcome` is transformed data of it and of no other
  /// container.
  [[nodiscard]] const Variable* find_only_source(const Variable& outcome) const {
    VariableSet sources;
    const auto collect = [&](const Expr& expr, Use use, const Definition*) {
      const Variable* variable = use == Use::Value ? get_variable(expr) : nullptr;
      if (variable != nullptr && variable->origin == Origin::Data && !variable->type.is_scalar())
        sources.insert(variable);
      return use == Use::Value;
    };
    for (const Definition& definition : context_.dataflow.get_definitions(outcome)) {
      for (const Input input : definition.inputs) context_.dataflow.trace(input, collect);
    }
    return sources.size() == 1 && (*sources.begin())->type.rank() == 1 ? *sources.begin() : nullptr;
  }

  void declare_replicate(const Observation& observation, const VariableSet& unknown) {
    const Expr& first = *observation.terms.front().expr;
    if (!observation.is_plain) {
      fail(observation.statement->span, "cannot simulate a term that combines several densities",
           "move the formula to a function `name_lpdf` or `name_lpmf`, define `name_rng`, and write `y ~ "
           "name(...)`");
    }
    const Variable* outcome = get_viewed_variable(*observation.variate);
    if (outcome == nullptr ||
        (outcome->origin != Origin::Data && outcome->origin != Origin::TransformedData) ||
        !frontend::is_numeric(outcome->type)) {
      fail_variate(observation);
    }
    if (match_cumulative(first) != nullptr && outcome->type.is_scalar()) {
      fail(first.span, "cannot replicate censored observations that have no elements of their own",
           "use a vector with the censoring point of each observation as the variate");
    }
    if (!outcomes_.insert(outcome).second) return;
    if (const Variable* source = find_only_source(*outcome)) transformed_outcomes_[source] = outcome;
    const std::string name = outcome->name + "_rep";
    context_.require_unused_name(name);
    auto type =
        std::make_shared<SizedType>(Copier().copy(*find_declaration(context_.program, *outcome)->type));
    remove_constraints(*type);
    auto replicate =
        std::make_unique<Variable>(name, outcome->type, outcome->span, Origin::GeneratedQuantity);
    if (!frontend::is_discrete(observation.variate->type) && type->base == Base::Int)
      replicate->type.base = type->base = Base::Real;
    replicates_[outcome] = replicate.get();
    rewriter_.scope.declare(*replicate);
    ExprPtr initial = frontend::make_expr(Name{outcome->name, outcome}, outcome->span, outcome->type);
    frontend::promote(initial, replicate->type);
    if (unknown.contains(outcome)) initial.reset();
    context_.program.generated_quantities.statements.push_back(
        {Declaration{std::move(replicate), std::move(type), std::move(initial)}, outcome->span});
  }

  /// Fails unless a read of `outcome`, in `statement`, sees the simulated values.
  void check_read(const Expr& read, const Variable& outcome, const Stmt& statement,
                  const Controls& controls) {
    const auto fail_read = [&](std::string_view problem, std::string_view help) {
      fail(read.span, fmt::format("cannot replicate `{}`, since {}", outcome.name, problem), help);
    };
    if (replicates_.at(&outcome)->type != outcome.type)
      fail_read("it has a continuous distribution and is read here as an int", "declare it as real");
    const auto position = positions_.find(&statement);
    if (position == positions_.end()) {
      fail_read(
          "the observations depend on what is computed here from its observed values",
          "move this computation to the model block, after the statement that scores the elements it reads");
    }
    bool is_started = false;
    bool is_finished = true;
    for (const Observation* observation : context_.factorization.observations) {
      if (get_viewed_variable(*observation->variate) != &outcome) continue;
      const bool is_concurrent =
          observation->statement == &statement || share_loop(observation->controls, controls);
      const bool is_earlier = positions_.at(observation->statement) < position->second;
      is_started |= is_concurrent || is_earlier;
      is_finished &= !is_concurrent && is_earlier;
    }
    // An initial value, such as y[1], may be data that no statement scores.
    if (!is_started && !initial_reads_.contains(&read)) {
      fail_read(
          "this reads it before it is simulated",
          "score each element with `~` before it is read, in one loop if elements depend on earlier ones");
    }
    if (!is_finished) recurrent_.insert(&outcome);
  }

  /// Fails unless every simulated value that `observation` depends on reaches it.
  void check_order(const Observation& observation) {
    const auto visit = [&](bool is_condition, const Expr& expr, Use use, const Definition* definition) {
      if (use == Use::Shape || &expr == observation.variate) return false;
      if (is_condition && are_equal(expr, *observation.variate)) {
        fail(expr.span, "cannot replicate an observation whose own value decides which statement scores it",
             "to skip missing values, pass an indicator as data; for a mixture or a hurdle, define "
             "`name_lpmf` "
             "or `name_lpdf` with `name_rng`, and write `y ~ name(...)`");
      }
      const auto* indexed = std::get_if<Indexed>(&expr.node);
      if (indexed != nullptr && indexed->indices[0].kind == Index::Kind::Single &&
          frontend::is<IntLiteral>(*indexed->indices[0].first)) {
        initial_reads_.insert(indexed->base.get());
      }
      const Variable* variable = get_variable(expr);
      if (outcomes_.contains(variable)) {
        check_read(expr, *variable, definition != nullptr ? *definition->statement : *observation.statement,
                   definition != nullptr ? definition->controls : observation.controls);
        return false;
      }
      if (const auto found = transformed_outcomes_.find(variable);
          found != transformed_outcomes_.end() && use == Use::Value) {
        fail(expr.span,
             fmt::format(
                 "cannot replicate `{}`, since it is computed from `{}`, whose observed values this reads",
                 found->second->name, variable->name),
             fmt::format("read `{}` in the model block instead, so that simulated values feed later ones",
                         found->second->name));
      }
      // A scalar of transformed data, such as the outcome's mean, is a constant of the model.
      return variable == nullptr || variable->origin != Origin::TransformedData ||
             !variable->type.is_scalar();
    };
    for (const Input input : get_control_inputs(observation.controls))
      context_.dataflow.trace(input, std::bind_front(visit, true));
    std::vector<Input> inputs{{observation.terms.front().expr, Use::Value}};
    if (frontend::is<Tilde>(*observation.statement)) inputs = get_inputs(*observation.statement);
    for (const Input input : inputs) context_.dataflow.trace(input, std::bind_front(visit, false));
  }

  std::string format_destination(const Observation& observation, const ElementCall& call,
                                 const char* component = nullptr) {
    if (call.is_sliced && !call.is_variate_sliced) {
      fail(observation.variate->span, "cannot replicate one value that is scored by several distributions",
           "give the variate an element for each of them");
    }
    std::vector<std::string> indices;
    if (call.is_sliced) indices.emplace_back(ElementLoop::kIndex);
    if (component != nullptr) indices.emplace_back(component);
    const auto path = format_element_path(*observation.variate, indices, rewriter_);
    if (!path) fail_variate(observation);
    return replicates_.at(get_viewed_variable(*observation.variate))->name + *path;
  }

  std::string format_erasure(const Observation& observation) {
    if (!recurrent_.contains(get_viewed_variable(*observation.variate))) return "";
    ElementLoop loop(rewriter_);
    const ElementCall call = loop.add_call(*observation.terms.front().expr);
    const std::string destination = format_destination(observation, call);
    if (call.variate_type.rank() > 1 || call.variate_type == frontend::array_of(frontend::kInt)) return "";
    const char* value = call.variate_type == frontend::kInt ? "-2147483648" : "not_a_number()";
    return loop.format_loop(call.variate_type.is_scalar()
                                ? fmt::format("{} = {};", destination, value)
                                : fmt::format("for (k__ in 1:size({0})) {1} = {2};", destination,
                                              format_destination(observation, call, "k__"), value));
  }

  std::string format_simulation(const Observation& observation) {
    const Variable* outcome = get_viewed_variable(*observation.variate);
    ElementLoop loop(rewriter_, {outcome});
    const ElementCall call = loop.add_call(*observation.terms.front().expr);
    if (!frontend::is_algebraic(call.variate_type) || call.variate_type == frontend::kMatrix)
      return loop.format_loop(
          format_draw(observation, call, format_destination(observation, call), loop, rewriter_));
    // The draw may be a vector where the destination is a row or an array.
    const std::string draw = format_draw(observation, call, "components__", loop, rewriter_);
    return loop.format_loop(fmt::format(
        "vector[size({})] components__; {} for (k__ in 1:size(components__)) {} = components__[k__];",
        call.arguments.front(), draw, format_destination(observation, call, "k__")));
  }

  void append_model_copy(const Rewriter::Formatter& format_observation) {
    Block copy = rewriter_.copy_model(context_.model, context_.factorization, Rewriter::Kept::Inputs,
                                      format_observation);
    context_.program.generated_quantities.statements.push_back(
        {std::move(copy), context_.factorization.observations.front()->statement->span});
  }

  const Context& context_;
  Rewriter& rewriter_;
  std::map<const Stmt*, std::size_t> positions_;  ///< The statements of the model block, in program order.
  VariableSet outcomes_;
  VariableSet recurrent_;  ///< The outcomes that are read while they are being simulated.
  std::unordered_set<const Expr*> initial_reads_;  ///< The names that have a literal index.
  std::map<const Variable*, const Variable*> replicates_;
  std::map<const Variable*, const Variable*> transformed_outcomes_;  ///< By their only sources.
};

}  // namespace

void add_replicates(const Context& context, const VariableSet& unknown) {
  Replicator(context).add_replicates(unknown);
}

}  // namespace ppc::derive
