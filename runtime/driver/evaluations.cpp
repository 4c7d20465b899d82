#include "ppc/evaluations.h"

#include <cmath>
#include <limits>

#include "ppc/error.h"
#include "ppc/random.h"
#include "runtime/data/values.h"
#include "support/json_writer.h"
#include "support/read_text.h"

namespace ppc {
namespace {

void write_point(JsonWriter& json, const Model& model, Evaluator& evaluator, std::span<const double> point,
                 Rng& rng, const TextSink& warn) {
  std::vector<double> gradient(point.size());
  const double lp = evaluator.log_density_gradient(point, gradient);
  const auto rejection = std::isfinite(lp) ? std::nullopt : evaluator.explain_rejection(point);
  if (!rejection && lp > -std::numeric_limits<double>::infinity()) {
    std::vector<double> values(model.column_names().size());
    if (const auto failure = evaluator.generate(point, rng, values)) warn(*failure);
    json.field("lp", lp);
    json.field("lp_full", evaluator.log_density(point, {.drop_constants = false}));
    json.field("gradient", gradient);
    json.field("values", values);
  } else {
    json.field("error", rejection.value_or(fmt::format("the log density is {}", lp)));
  }
}

}  // namespace

Points read_points(const std::filesystem::path& path, std::size_t dimension) {
  const std::string file = path.string();
  Data data = parse_json_value(read_text(file), "points", file);
  const DataValue& table = data["points"];
  const auto throw_error = [&](std::string message) {
    throw Error(
        Diagnostic{.code = DiagnosticCode::Data, .span = {.file = file}, .message = std::move(message)});
  };
  if (const auto message = data::describe_first_error("points", table)) throw_error(*message);
  if (table.shape.size() != 2 || static_cast<std::size_t>(table.shape[1]) != dimension)
    throw_error(fmt::format("expected an array of points, each an array of {} numbers", dimension));
  Points points;
  for (auto row = table.reals.begin(); std::ssize(points) < table.shape[0]; row += table.shape[1]) {
    points.emplace_back(row, row + table.shape[1]);
  }
  return points;
}

std::string format_evaluations_json(const Model& model, const Points& points,
                                    std::optional<double> gradient_ns, const TextSink& warn) {
  const std::unique_ptr<Evaluator> evaluator = model.evaluator();
  Rng rng(0, 1);
  JsonWriter json;
  return json.document([&] {
    json.field("dimension", model.dimension());
    json.field("names", model.column_names());
    json.objects("points", points,
                 [&](const auto& point) { write_point(json, model, *evaluator, point, rng, warn); });
    if (gradient_ns) json.field("gradient_ns", *gradient_ns);
  });
}

}  // namespace ppc
