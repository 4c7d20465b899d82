#include "compiler/frontend/higher_order.h"

#include <fmt/core.h>

#include <algorithm>

namespace ppc::frontend {
namespace {

constexpr std::string_view kOdeControls = ", data real rel_tol, data real abs_tol, int max_num_steps";
constexpr std::string_view kAdjointControls =
    ", data real rel_tol_forward, data vector abs_tol_forward, data real rel_tol_backward"
    ", data vector abs_tol_backward, data real rel_tol_quadrature, data real abs_tol_quadrature"
    ", int max_num_steps, int num_steps_between_checkpoints, int interpolation_polynomial"
    ", int solver_forward, int solver_backward";

constexpr HigherOrder reduce_sum(std::string_view name) {
  return {name, "real", "real f(array[] real slice, int start, int end)", "array[] real x, int grainsize",
          "",   true};
}

constexpr HigherOrder ode(std::string_view name, std::string_view controls = "") {
  return {
      name, "array[] vector", "vector f(real t, vector y)", "vector y0, real t0, array[] real ts", controls,
      true};
}

constexpr HigherOrder solve(std::string_view name, std::string_view controls = "") {
  return {name, "vector", "vector f(vector y)", "vector guess", controls, true};
}

constexpr HigherOrder integrate_ode(std::string_view name) {
  return {
      name,
      "array[,] real",
      "array[] real f(real t, array[] real y, array[] real theta, data array[] real x_r, array[] int x_i)",
      "array[] real y0, real t0, array[] real ts, array[] real theta, data array[] real x_r, array[] int x_i",
      name == "integrate_ode" ? "" : ", data real rel_tol, data real abs_tol, data real max_num_steps",
      false,
      true};
}

constexpr HigherOrder algebra_solver(std::string_view name) {
  return {name,
          "vector",
          "vector f(vector y, vector theta, data array[] real x_r, array[] int x_i)",
          "vector guess, vector theta, data array[] real x_r, array[] int x_i",
          ", data real rel_tol, data real f_tol, data real max_steps",
          false,
          true};
}

constexpr HigherOrder kFunctions[] = {
    reduce_sum("reduce_sum"),
    reduce_sum("reduce_sum_static"),
    {"map_rect", "vector", "vector f(vector phi, vector theta, data array[] real x_r, array[] int x_i)",
     "vector phi, array[] vector theta, data array[,] real x_r, array[,] int x_i"},
    ode("ode_rk45"),
    ode("ode_rk45_tol", kOdeControls),
    ode("ode_ckrk"),
    ode("ode_ckrk_tol", kOdeControls),
    ode("ode_adams"),
    ode("ode_adams_tol", kOdeControls),
    ode("ode_bdf"),
    ode("ode_bdf_tol", kOdeControls),
    ode("ode_adjoint_tol_ctl", kAdjointControls),
    integrate_ode("integrate_ode"),
    integrate_ode("integrate_ode_rk45"),
    integrate_ode("integrate_ode_adams"),
    integrate_ode("integrate_ode_bdf"),
    solve("solve_newton"),
    solve("solve_newton_tol", ", data real scaling_step, data real f_tol, int max_steps"),
    solve("solve_powell"),
    solve("solve_powell_tol", ", data real rel_tol, data real f_tol, int max_steps"),
    algebra_solver("algebra_solver"),
    algebra_solver("algebra_solver_newton"),
    {"integrate_1d", "real",
     "real f(real x, real xc, array[] real theta, data array[] real x_r, array[] int x_i)",
     "real a, real b, array[] real theta, data array[] real x_r, array[] int x_i", ", data real rel_tol",
     false, true},
};

}  // namespace

std::span<const HigherOrder> higher_order_functions() { return kFunctions; }

const HigherOrder* find_higher_order(std::string_view name) {
  const HigherOrder* found = std::ranges::find(kFunctions, name, &HigherOrder::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

std::string describe(const HigherOrder& function) {
  const std::string_view further = function.variadic ? ", ..." : "";
  const bool bracketed = function.optional_controls && !function.controls.empty();
  return fmt::format("`{} {}(f, {}{}{}{}{})` with `{}{})`", function.result, function.name,
                     function.arguments, bracketed ? "[" : "", function.controls, bracketed ? "]" : "",
                     further, function.callback.substr(0, function.callback.size() - 1), further);
}

}  // namespace ppc::frontend
