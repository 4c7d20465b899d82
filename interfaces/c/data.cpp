// Data, random number generators and cancellation flags.
#include <fmt/format.h>

#include "interfaces/c/handles.h"
#include "ppc/version.h"

using namespace ppc;
using namespace ppc::c;

namespace {

void set_variable(ppc_data* data, const char* name, const ppc_array& array) {
  DataValue value = to_data_value(array, non_null(name, "`name`"));
  non_null(data, "`data`")->data[name] = std::move(value);
}

}  // namespace

DataValue c::to_data_value(const ppc_array& array, std::string_view name) {
  const std::span shape = make_span(array.shape, array.rank, "`shape`");
  double count = 1;  // A double cannot wrap around.
  for (const std::int64_t size : shape) {
    if (size < 0) throw Error(DiagnosticCode::Argument, fmt::format("{} has an axis of size {}", name, size));
    count *= static_cast<double>(size);
  }
  if (count != static_cast<double>(array.count)) {
    throw Error(DiagnosticCode::Argument, fmt::format("{} has {} elements, but its shape [{}] needs {}", name,
                                                      array.count, fmt::join(shape, ", "), count));
  }
  const std::span values = make_span(array.values, array.count, "`values`");
  return {.shape = {shape.begin(), shape.end()}, .reals = {values.begin(), values.end()}};
}

std::vector<std::filesystem::path> c::to_paths(const char* const* paths, std::size_t count) {
  std::vector<std::filesystem::path> result;
  for (const char* path : make_span(paths, count, "the list of paths"))
    result.emplace_back(non_null(path, "a path"));
  return result;
}

const char* ppc_version() { return version().data(); }  // NOLINT(bugprone-suspicious-stringview-data-usage)

ppc_error* ppc_cancel_new(ppc_cancel** cancel) {
  return create_handle(cancel, [] { return ppc_cancel{}; });
}

void ppc_cancel_raise(ppc_cancel* cancel) {
  if (cancel != nullptr) cancel->raised = true;
}

void ppc_cancel_free(ppc_cancel* cancel) { delete cancel; }

ppc_error* ppc_rng_new(uint64_t seed, uint64_t stream, ppc_rng** rng) {
  return create_handle(rng, [&] { return ppc_rng{{seed, stream}}; });
}

void ppc_rng_free(ppc_rng* rng) { delete rng; }

ppc_error* ppc_data_new(ppc_data** data) {
  return create_handle(data, [] { return ppc_data{}; });
}

ppc_error* ppc_data_from_json(const char* json, ppc_data** data) {
  return create_handle(data, [&] { return ppc_data{parse_json_data(non_null(json, "`json`"), "data")}; });
}

ppc_error* ppc_data_from_files(const ppc_program* program, const char* const* files, size_t count,
                               ppc_data** data) {
  return ppc_data_read(program, files, count, nullptr, data);
}

void ppc_data_defaults(ppc_data_options* options, size_t size) { fill_options(options, size, {}); }

ppc_error* ppc_data_read(const ppc_program* program, const char* const* files, size_t count,
                         const ppc_data_options* options, ppc_data** data) {
  return create_handle(data, [&] {
    const ppc_data_options given = read_options(options, {});
    DataSources sources{.files = to_paths(files, count), .drops_incomplete_rows = given.drop_incomplete};
    for (const char* name : make_span(given.imputed, given.imputed_count, "`imputed`"))
      sources.imputed.emplace_back(non_null(name, "a name in `imputed`"));
    return ppc_data{unwrap(program).read_data(sources)};
  });
}

ppc_error* ppc_data_impute(ppc_data* data, const char* name) {
  return catch_errors([&] {
    Data& values = non_null(data, "`data`")->data;
    const auto found = values.find(non_null(name, "`name`"));
    if (found == values.end())
      throw Error(DiagnosticCode::Argument,
                  fmt::format("cannot impute {}: the data have no such variable", name));
    found->second.is_imputed = true;
  });
}

ppc_error* ppc_data_set_reals(ppc_data* data, const char* name, size_t rank, const int64_t* shape,
                              size_t count, const double* values) {
  return catch_errors([&] { set_variable(data, name, {rank, shape, count, values}); });
}

ppc_error* ppc_data_set_ints(ppc_data* data, const char* name, size_t rank, const int64_t* shape,
                             size_t count, const int* values) {
  return catch_errors([&] {
    const std::span ints = make_span(values, count, "`values`");
    const std::vector<double> reals(ints.begin(), ints.end());
    set_variable(data, name, {rank, shape, count, reals.data()});
  });
}

void ppc_data_free(ppc_data* data) { delete data; }
