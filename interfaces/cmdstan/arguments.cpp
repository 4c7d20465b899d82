#include "interfaces/cmdstan/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "interfaces/console/inputs.h"
#include "ppc/error.h"
#include "ppc/start.h"

namespace ppc::cmdstan {
namespace {

constexpr const char* kListArgumentsHint = "the argument `help` lists them";
constexpr double kMaxInt = std::numeric_limits<int>::max();

/// An argument of the grammar, with its current value. The members of a choice are its alternatives.
struct Node {
  std::string_view name;
  Setting::Value value;
  double min = 0;
  double max = kMaxInt;
  std::vector<Node> members;
  bool given = false;

  [[nodiscard]] bool is_group() const { return std::holds_alternative<std::monostate>(value); }
  [[nodiscard]] bool is_choice() const { return !is_group() && !members.empty(); }
  [[nodiscard]] Node* find_member(std::string_view member_name) {
    const auto found = std::ranges::find(members, member_name, &Node::name);
    return found == members.end() ? nullptr : &*found;
  }
};
using Nodes = std::vector<Node>;

Node make_flag(std::string_view name, bool value) { return {name, value}; }
Node make_text(std::string_view name, const char* value = "") { return {name, value}; }
Node make_integer(std::string_view name, std::int64_t value, double min = 1, double max = kMaxInt) {
  return {name, value, min, max};
}
Node make_real(std::string_view name, double value, double max = std::numeric_limits<double>::max()) {
  return {name, value, 0, max};
}
Node make_group(std::string_view name, Nodes members = {}) {
  return {.name = name, .members = std::move(members)};
}
/// The first alternative is the default.
Node make_choice(std::string_view name, const Nodes& alternatives) {
  return {.name = name, .value = std::string(alternatives.front().name), .members = alternatives};
}

Nodes operator+(Nodes first, const Nodes& second) {
  first.append_range(second);
  return first;
}

Node build_sample_grammar() {
  const Node hmc = make_group(
      "hmc", {make_choice("engine", {make_group("nuts", {make_integer("max_depth", 10)})}),
              make_choice("metric", {make_group("diag_e"), make_group("unit_e"), make_group("dense_e")}),
              make_text("metric_file"), make_real("stepsize", 1), make_real("stepsize_jitter", 0, 1)});
  const Node adapt =
      make_group("adapt", {make_flag("engaged", true), make_real("gamma", 0.05), make_real("delta", 0.8, 1),
                           make_real("kappa", 0.75), make_real("t0", 10), make_integer("init_buffer", 75, 0),
                           make_integer("term_buffer", 50, 0), make_integer("window", 25),
                           make_flag("save_metric", false)});
  return make_group("sample", {make_integer("num_samples", 1000, 0), make_integer("num_warmup", 1000, 0),
                               make_flag("save_warmup", false), make_integer("thin", 1), adapt,
                               make_choice("algorithm", {hmc, make_group("fixed_param")}),
                               make_integer("num_chains", 1, 1, kMaxChainCount)});
}

Node build_method_grammar() {
  const Nodes bfgs{make_real("init_alpha", 0.001), make_real("tol_obj", 1e-12),
                   make_real("tol_rel_obj", 1e4),  make_real("tol_grad", 1e-8),
                   make_real("tol_rel_grad", 1e7), make_real("tol_param", 1e-8)};
  const Nodes lbfgs = bfgs + Nodes{make_integer("history_size", 5)};
  const Nodes optimize{
      make_choice("algorithm", {make_group("lbfgs", lbfgs), make_group("bfgs", bfgs), make_group("newton")}),
      make_flag("jacobian", false), make_integer("iter", 2000), make_flag("save_iterations", false)};
  const Nodes pathfinder{
      make_integer("num_psis_draws", 1000),  make_integer("num_paths", 4, 1, kMaxChainCount),
      make_flag("save_single_paths", false), make_flag("psis_resample", true),
      make_flag("calculate_lp", true),       make_integer("max_lbfgs_iters", 1000),
      make_integer("num_draws", 1000),       make_integer("num_elbo_draws", 25)};
  const Nodes laplace{make_text("mode"), make_flag("jacobian", true), make_integer("draws", 1000),
                      make_flag("calculate_lp", true)};
  const Node test =
      make_choice("test", {make_group("gradient", {make_real("epsilon", 1e-6), make_real("error", 1e-6)})});
  return make_choice(
      "method", {build_sample_grammar(), make_group("optimize", optimize), make_group("laplace", laplace),
                 make_group("pathfinder", lbfgs + pathfinder),
                 make_group("generate_quantities",
                            {make_text("fitted_params"), make_integer("num_chains", 1, 1, kMaxChainCount)}),
                 make_group("log_prob", {make_text("unconstrained_params"), make_text("constrained_params"),
                                         make_flag("jacobian", true)}),
                 make_group("diagnose", {test})});
}

Node build_grammar() {
  // With CmdStan's 8 digits, a saved simplex often fails its own constraint when it is read back.
  const Node output = make_group(
      "output", {make_text("file", "output.csv"), make_text("diagnostic_file"),
                 make_integer("refresh", 100, 0), make_integer("sig_figs", 10, -1, 18),
                 make_text("profile_file", "profile.csv"), make_flag("save_cmdstan_config", false)});
  return make_group(
      "", {build_method_grammar(), make_integer("id", 1, 0, kMaxInt - kMaxChainCount),
           make_group("data", {make_text("file")}), make_text("init", "2"),
           make_group("random", {make_integer("seed", -1, -1, std::numeric_limits<std::uint32_t>::max())}),
           output, make_integer("num_threads", 1, -1)});
}

void reject_unsupported(std::string_view arg) {
  if (arg == "variational" || arg == "method=variational") {
    throw Error(DiagnosticCode::Unsupported,
                "ppc has no variational method (ADVI): use Pathfinder, which is quicker and more reliable");
  }
  if (arg == "engine=static")
    throw Error(DiagnosticCode::Unsupported, "ppc has no static HMC: use engine=nuts");
  if (arg == "opencl") throw Error(DiagnosticCode::Unsupported, "ppc does not run on OpenCL devices");
}

/// Clients write integers in any notation, such as R's `1e+05`.
double parse_bounded_number(const Node& leaf, std::string_view text, bool is_integer) {
  const double x = cli::parse_number(text).value_or(std::nan(""));
  if (x >= leaf.min && x <= leaf.max && (!is_integer || x == std::trunc(x))) return x;
  const std::string range = leaf.max < kMaxInt || x > leaf.max
                                ? fmt::format("from {} to {}", leaf.min, leaf.max)
                                : fmt::format("of at least {}", leaf.min);
  throw Error(DiagnosticCode::Argument, fmt::format("{} must be {} {}, but is `{}`", leaf.name,
                                                    is_integer ? "an integer" : "a number", range, text));
}

void assign_value(Node& leaf, std::string_view text) {
  leaf.given = true;
  if (std::holds_alternative<std::string>(leaf.value)) {
    leaf.value = std::string(text);
  } else if (std::holds_alternative<double>(leaf.value)) {
    leaf.value = parse_bounded_number(leaf, text, /*is_integer=*/false);
  } else if (std::holds_alternative<std::int64_t>(leaf.value)) {
    leaf.value = static_cast<std::int64_t>(parse_bounded_number(leaf, text, /*is_integer=*/true));
  } else if (text == "1" || text == "true" || text == "0" || text == "false") {
    leaf.value = text == "1" || text == "true";
  } else {
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} must be 0, 1, false or true, but is `{}`", leaf.name, text));
  }
}

Node& select_alternative(Node& choice, std::string_view name) {
  Node* chosen = choice.find_member(name);
  if (chosen == nullptr) {
    std::vector<std::string_view> names(std::from_range, std::views::transform(choice.members, &Node::name));
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} must be one of {}, but is `{}`", choice.name, fmt::join(names, ", "), name));
  }
  if (const auto& earlier = std::get<std::string>(choice.value); choice.given && earlier != name)
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} is given as both {} and {}", choice.name, earlier, name));
  assign_value(choice, name);
  return *chosen;
}

/// `open` holds the enclosing groups, innermost last.
void parse_argument(std::string_view arg, std::vector<Node*>& open) {
  const std::size_t equals = arg.find('=');
  const bool has_value = equals != std::string_view::npos;
  const std::string_view name = arg.substr(0, equals);
  while (!open.empty() && open.back()->find_member(name) == nullptr) open.pop_back();
  if (open.empty()) {
    throw Error(DiagnosticCode::Argument,
                fmt::format("`{}` is not an argument, or is not within its group", arg), kListArgumentsHint);
  }
  Node& node = *open.back()->find_member(name);
  if (node.is_group() == has_value)
    throw Error(DiagnosticCode::Argument,
                fmt::format("{} {}", name, has_value ? "takes no value" : "needs a value, after `=`"));
  if (node.is_group()) {
    open.push_back(&node);
  } else if (node.is_choice()) {
    open.push_back(&select_alternative(node, arg.substr(equals + 1)));
  } else {
    assign_value(node, arg.substr(equals + 1));
  }
}

Settings to_settings(const Nodes& nodes, bool every_alternative) {
  Settings settings;
  for (const Node& node : nodes) {
    const bool chooses = node.is_choice() && !every_alternative;
    const Nodes& members =
        chooses ? std::ranges::find(node.members, std::get<std::string>(node.value), &Node::name)->members
                : node.members;
    settings.push_back({.name = std::string(node.name),
                        .value = node.value,
                        .members = to_settings(members, every_alternative),
                        .is_choice = chooses,
                        .is_default = !node.is_group() && !node.given});
  }
  return settings;
}

}  // namespace

Arguments parse_arguments(std::span<const std::string> args) {
  Node root = build_grammar();
  Node& method = *root.find_member("method");
  std::vector<Node*> open{&root};
  for (const std::string& arg : args) {
    reject_unsupported(arg);
    parse_argument(method.find_member(arg) == nullptr ? arg : "method=" + arg, open);
  }
  if (!method.given)
    throw Error(DiagnosticCode::Argument, "no method is given, such as `sample`", kListArgumentsHint);
  return {to_settings(root.members, /*every_alternative=*/false)};
}

std::string format_argument_help() {
  return format_settings(to_settings(build_grammar().members, /*every_alternative=*/true));
}

}  // namespace ppc::cmdstan
