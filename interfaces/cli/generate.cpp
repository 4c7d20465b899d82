#include "interfaces/cli/generate.h"

#include <fmt/format.h>

#include "interfaces/cli/output_directory.h"
#include "interfaces/cli/results.h"
#include "interfaces/console/console.h"
#include "interfaces/console/inputs.h"
#include "ppc/encoding.h"
#include "ppc/methods.h"
#include "ppc/random.h"
#include "ppc/stan_csv.h"

namespace ppc::cli {
namespace {

void simulate(const Model& model, const Data& parameters, const GenerateArguments& arguments) {
  if (arguments.at.empty() && model.dimension() + model.integer_count() > 0) {
    throw Error(
        DiagnosticCode::Argument,
        fmt::format("the parameter `{}` has no value", get_variable_names(model, Block::Parameters).front()),
        "give every parameter in a file (--at), or take them from a run (--from)");
  }
  const std::vector<double> point = unconstrain_parameters(model, parameters, PointForm::Extended);
  Rng rng(arguments.seed, 1);
  std::vector<double> values(model.column_count());
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  if (evaluator->generate(point, rng, values)) throw Error(evaluator->get_last_failure());
  const std::size_t first = model.column_count(Block::TransformedParameters);
  print(format_values_json(std::span(model.column_names()).subspan(first), std::span(values).subspan(first)));
}

void generate_from_draws(const Model& original, const std::string& data_file,
                         const GenerateArguments& arguments) {
  const Fit fit = read_draws(arguments.from, {.variables = get_variable_names(original, Block::Parameters),
                                              .threads = arguments.threads});
  const Model model = original.with_encoding(get_encoding(fit));
  const OutputDirectory directory(arguments.output, model.name());
  const RunResult result = ppc::generate(
      model, fit, {.seed = arguments.seed, .threads = arguments.threads, .data_file = data_file},
      directory.path);
  show(fmt::format("{} draws, seed {}. Saved in {}\n\n", fit.draws.chains() * fit.draws.length(),
                   arguments.seed, directory.path.string()));
  show_summary(get_saved_names(model, get_variable_names(model, Block::GeneratedQuantities)),
               result.summaries, result.verdict);
}

}  // namespace

void generate(const ModelArguments& model_arguments, const GenerateArguments& arguments) {
  const SavedPoint point = arguments.at.empty() ? SavedPoint() : read_point(arguments.at);
  ModelArguments encoded = model_arguments;
  encoded.data.encoding =
      arguments.from.empty()
          ? point.encoding
          : read_encoding(std::vector<std::filesystem::path>(arguments.from.begin(), arguments.from.end()));
  const Model model = load_model(encoded, {.seed = arguments.seed, .print = show});
  show_data_account(model);
  if (get_variable_names(model, Block::GeneratedQuantities).empty())
    throw Error(DiagnosticCode::Program, "the model has no generated quantities",
                "derive some with --replicate or --log-lik");
  if (arguments.from.empty()) {
    simulate(point.encoding.has_levels() ? model.with_encoding(point.encoding) : model, point.values,
             arguments);
  } else {
    generate_from_draws(model, join_file_names(model_arguments.data), arguments);
  }
}

}  // namespace ppc::cli
