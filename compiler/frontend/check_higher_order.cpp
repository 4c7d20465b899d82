#include <fmt/core.h>

#include <algorithm>

#include "compiler/frontend/check.h"
#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/parser.h"
#include "compiler/frontend/suffixes.h"
#include "compiler/frontend/types.h"

namespace ppc::frontend {
namespace {

using namespace ast;

/// Parses a signature from the table. Its spans dangle, and must not be used.
std::unique_ptr<Function> read_signature(std::string text) {
  const SourceFile file{"", std::move(text)};
  return parse_signature(whole(file));
}

/// Checks one call of a higher-order function, whose arguments after the callback are checked already.
class HigherOrderCall {
 public:
  HigherOrderCall(Expr& expr, const HigherOrder& form, Scope& scope)
      : expr_(expr),
        call_(std::get<Call>(expr.node)),
        form_(form),
        scope_(scope),
        prototype_(read_signature(std::string(form.callback))) {
    const auto with = [&](std::string_view controls) {
      return read_signature(fmt::format("{} f({}{})", form.result, form.arguments, controls));
    };
    fixed_signature_ = with(form.optional_controls ? "" : form.controls);
    if (form.optional_controls && call_.arguments.size() > fixed_signature_->arguments.size() + 1)
      fixed_signature_ = with(form.controls);
  }

  void check() {
    const std::size_t fixed_count = fixed_signature_->arguments.size() + 1;
    if (call_.arguments.size() < fixed_count || (call_.arguments.size() > fixed_count && !form_.variadic)) {
      fail(expr_.span, fmt::format("wrong number of arguments for `{}`", call_.name), usage());
    }
    const Function& callback = choose_callback();
    if (slices()) {
      fixed_signature_->arguments.front()->type = callback.arguments.front()->type;
      fixed_signature_->arguments.front()->data_only = callback.arguments.front()->data_only;
    }
    for (std::size_t i = 1; i < call_.arguments.size(); ++i) {
      if (i < fixed_count) {
        check_argument(call_.arguments[i], *fixed_signature_->arguments[i - 1], call_.name);
      } else {
        check_argument(call_.arguments[i],
                       *callback.arguments[i - fixed_count + prototype_->arguments.size()], callback.name);
      }
    }
    expr_.type = fixed_signature_->result;
  }

 private:
  /// Whether the first argument is an array of any type, of which the callback gets a slice.
  [[nodiscard]] bool slices() const { return call_.name.starts_with("reduce_sum"); }

  [[nodiscard]] std::string usage() const { return "the call is " + describe(form_); }

  void check_argument(ExprPtr& argument, const Variable& formal, std::string_view function) const {
    if (!count_promotions(argument->type, formal.type)) {
      fail(argument->span,
           fmt::format("the argument `{}` of `{}` must be {}, but this is {}", formal.name, function,
                       describe(formal.type), describe(argument->type)),
           usage());
    }
    promote(argument, formal.type);
    if (formal.data_only) require_data(*argument, formal, function, scope_);
  }

  /// What the function itself passes is never promoted, and is data only where the prototype says so.
  [[nodiscard]] bool fits_prototype(const Function& callback) const {
    if (callback.result != prototype_->result || callback.arguments.size() < prototype_->arguments.size())
      return false;
    for (std::size_t i = 0; i < prototype_->arguments.size(); ++i) {
      const Variable& given = *prototype_->arguments[i];
      const Variable& taken = *callback.arguments[i];
      if (slices() && i == 0) {
        if (taken.type.array_rank == 0 || !is_numeric(taken.type)) return false;
      } else if (taken.type != given.type ||
                 (taken.data_only && !given.data_only && !is_discrete(taken.type))) {
        return false;
      }
    }
    return true;
  }

  const Function& choose_callback() {
    Expr& argument = *call_.arguments.front();
    auto* name = std::get_if<Name>(&argument.node);
    if (name == nullptr || scope_.find_variable(name->name) != nullptr) {
      fail(argument.span, fmt::format("the first argument of `{}` must name a function", call_.name),
           usage());
    }
    const std::string defined = normalized_name(name->name);
    const Overloads overloads = scope_.overloads(defined);
    if (overloads.empty()) {
      fail(argument.span, fmt::format("there is no function `{}`", defined),
           suggest(defined, scope_.function_names()));
    }
    if (has_effect_suffix(defined) || (is_density(defined) && !slices())) {
      fail(argument.span, fmt::format("`{}` cannot call a function that ends in `{}`", call_.name,
                                      defined.substr(defined.rfind('_'))));
    }
    require_callable(name->name, argument.span, scope_);

    std::vector<Type> types;
    for (const auto& given : prototype_->arguments) types.push_back(given->type);
    if (slices()) types.front() = call_.arguments[1]->type;
    for (std::size_t i = fixed_signature_->arguments.size() + 1; i < call_.arguments.size(); ++i)
      types.push_back(call_.arguments[i]->type);
    Overloads candidates = overloads;
    std::erase_if(candidates, [&](const Function* overload) { return !fits_prototype(*overload); });
    const std::optional<Match> match = best_match(candidates, types);
    if (!match || match->ambiguous) {
      fail(argument.span,
           fmt::format("`{}` needs one function `{}` that takes {} and returns {}", call_.name, defined,
                       describe(types), describe(prototype_->result)),
           describe_closest_signatures(overloads, types) + "\n" + usage());
    }
    call_.unnormalized = defined != name->name;
    name->function = match->function;
    argument.type = {Base::Function};
    scope_.callees[scope_.function].insert(match->function);
    return *match->function;
  }

  Expr& expr_;
  Call& call_;
  const HigherOrder& form_;
  Scope& scope_;
  std::unique_ptr<Function> prototype_;        ///< The callback's signature, without the variadic arguments.
  std::unique_ptr<Function> fixed_signature_;  ///< The arguments between the callback and the variadic ones.
};

}  // namespace

void check_higher_order(Expr& expr, const HigherOrder& form, Scope& scope) {
  auto& call = std::get<Call>(expr.node);
  for (std::size_t i = 1; i < call.arguments.size(); ++i) check_value(call.arguments[i], scope);
  HigherOrderCall(expr, form, scope).check();
}

}  // namespace ppc::frontend
