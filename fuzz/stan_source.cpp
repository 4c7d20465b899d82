// Fuzzes Stan source, through code generation at both optimisation levels and execution.
#include <algorithm>
#include <cmath>

#include "fuzz/support.h"
#include "ppc/model.h"
#include "ppc/random.h"

namespace ppc::fuzzing {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kSize = 2;
constexpr int kMaxRank = 10;

/// Generates values that satisfy most declarations: every size is 2, and a matrix is a correlation matrix.
void generate_value(const std::string& name, const ValueType& type, int outer_rank, Data& data) {
  const int rank = outer_rank + type.rank;
  for (std::size_t k = 0; k < type.fields.size(); ++k) {
    generate_value(name + "." + std::to_string(k + 1), type.fields[k], rank, data);
  }
  if (type.element == ValueType::Element::Tuple || rank > kMaxRank) return;
  DataValue& value = data[name] = {.shape = std::vector(rank, kSize)};
  for (std::int64_t k = 0; k < std::lround(std::pow(kSize, rank)); ++k) {
    const bool is_diagonal = rank >= 2 && k % kSize == k / kSize % kSize;
    const double integer = rank == 0 ? kSize : 1;
    value.reals.push_back(type.element == ValueType::Element::Int ? integer : is_diagonal ? 1 : 0.5);
  }
}

void evaluate(const Model& model, bool second_order) {
  constexpr std::size_t kMaxColumnCount = 100'000;
  if (model.dimension() + model.column_count() > kMaxColumnCount) return;
  (void)model.column_names();
  (void)model.unconstrained_names();
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  std::vector<double> point(model.dimension());
  std::ranges::generate(point, [x = 0.0]() mutable { return std::sin(++x); });
  std::vector<double> derivatives(point.size());
  succeeds([&] {
    if (!std::isfinite(evaluator->log_density_gradient(point, derivatives))) {
      evaluator->explain_rejection(point);
    } else if (second_order) {
      evaluator->hessian_product(point, point, derivatives);
    }
  });
  Rng rng(1, 1);
  std::vector<double> values(model.column_count());
  if (evaluator->generate(point, rng, values) || !second_order) return;
  evaluator->unconstrain(std::span(values).first(model.column_count(Block::Parameters)), point);
}

}  // namespace

void fuzz(std::string_view input) {
  // An #include would read this machine's files. The `bundle` target covers it.
  if (input.contains("#include")) return;
  const Program program = Program::from_source(std::string(input));
  Data data;
  for (const DeclaredVariable& variable : program.variables()) {
    if (variable.block == Block::Data) generate_value(variable.name, variable.type, 0, data);
  }
  // Compilation dominates the cost, so each input runs one configuration, which its length selects.
  const std::size_t configuration = input.size() % 8;
  const Deadline deadline(1s);
  const ModelOptions options{
      .optimize = configuration > 1, .print = [](std::string_view) {}, .cancel = deadline.flag()};
  evaluate(Model(program, std::move(data), options), configuration % 4 == 0);
}

}  // namespace ppc::fuzzing
