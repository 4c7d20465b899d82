#include <mutex>

#include "compiler/codegen/code_cache.h"
#include "runtime/data/encoding.h"
#include "runtime/model/columns.h"
#include "runtime/model/derivation.h"
#include "runtime/model/evaluator.h"
#include "runtime/model/imputation.h"
#include "runtime/model/model_access.h"
#include "runtime/model/program.h"

namespace ppc {

struct Model::State {
  /// The first model of a family has no `shared` cache: it may be the only one, so it skips the cost of
  /// making its code shareable.
  State(Program source, Data data, ModelOptions options, const std::shared_ptr<CodeCache>& shared)
      : program(std::move(source)),
        name(program.files().front().stem().string()),
        cache(shared ? shared : std::make_shared<CodeCache>()),
        imputing_tree(model::read_imputing_program(program.state_->tree, program.state_->host_functions, data,
                                                   options.derivation)),
        derived(model::derive_for_data(program.state_->tree, options.derivation, data)),
        bound(tree(), std::move(data), std::move(options), shared.get()) {
    if (derived) model::require_proper_prior(*derived, bound);
    model::require_imputed_distributions(bound);
  }

  [[nodiscard]] const ast::Program& tree() const {
    if (imputing_tree) return *imputing_tree;
    return derived ? derived->program : program.state_->tree;
  }

  Program program;
  std::string name;
  std::shared_ptr<CodeCache> cache;
  std::optional<ast::Program> imputing_tree;
  std::optional<derive::DerivedProgram> derived;
  model::BoundProgram bound;
  std::once_flag column_names_flag;
  std::vector<std::string> column_names;
};

Model::Model(const Program& program, Data data, ModelOptions options)
    : state_(std::make_shared<State>(program, std::move(data), std::move(options), nullptr)) {}

Model Model::with_data(Data data, std::uint64_t seed) const {
  ModelOptions reseeded = options();
  reseeded.seed = seed;
  return Model(std::make_shared<State>(program(), std::move(data), std::move(reseeded), state_->cache));
}

Model Model::with_encoding(const DataEncoding& encoding) const {
  data::require_stored_levels(encoding, this->encoding());
  if (!encoding.has_levels() || encoding == this->encoding() || encoding == options().encoding) return *this;
  Data labelled = data();
  this->encoding().restore_columns(labelled);
  ModelOptions recoding = options();
  recoding.encoding = encoding;
  return Model(std::make_shared<State>(program(), std::move(labelled), std::move(recoding), state_->cache));
}

Model Model::with_derivation(const Derivation& derivation) const {
  if (derivation == options().derivation) return *this;
  Data labelled = data();
  encoding().restore_columns(labelled);
  ModelOptions deriving = options();
  deriving.derivation = derivation;
  return Model(std::make_shared<State>(program(), std::move(labelled), std::move(deriving), state_->cache));
}

const model::BoundProgram& ModelAccess::get_bound_program(const Model& model) { return model.state_->bound; }

Model ModelAccess::rebind(const Model& model, Data data, const Derivation& derivation) {
  ModelOptions options = model.options();
  options.encoding = {};
  options.derivation = derivation;
  return Model(std::make_shared<Model::State>(model.program(), std::move(data), std::move(options),
                                              model.state_->cache));
}

const ast::Program& ModelAccess::get_tree(const Program& program) { return program.state_->tree; }

const Program& Model::program() const { return state_->program; }

const ModelOptions& Model::options() const { return state_->bound.get_options(); }

Data Model::data() const { return state_->bound.copy_data(); }

const DataEncoding& Model::encoding() const { return state_->bound.get_encoding(); }

const std::string& Model::name() const { return state_->name; }

const std::string& Model::data_account() const { return state_->bound.get_data_account(); }

std::string Model::fingerprint() const {
  return state_->bound.compute_source_fingerprint() + options().derivation.format();
}

const std::string& Model::data_fingerprint() const { return state_->bound.get_data_fingerprint(); }

std::size_t Model::dimension() const { return state_->bound.get_storage().dimension(); }

std::size_t Model::integer_count() const { return state_->bound.get_storage().get_lower_states()->size; }

const std::vector<OutputVariable>& Model::variables() const { return state_->bound.get_variables(); }

const std::vector<std::string>& Model::column_names() const {
  std::call_once(state_->column_names_flag, [&] {
    state_->column_names = model::get_column_names(state_->tree(), state_->bound.get_storage());
  });
  return state_->column_names;
}

std::size_t Model::column_count(Block last) const { return model::count_columns(variables(), last); }

std::vector<std::string> Model::unconstrained_names(NameOrder order) const {
  return model::get_coordinate_names(state_->tree(), state_->bound.get_storage(), order);
}

std::unique_ptr<Evaluator> Model::evaluator(DensityTerms terms, int threads,
                                            const std::atomic<bool>* cancel) const {
  return model::make_evaluator({state_, &state_->bound}, terms, threads, cancel);
}

}  // namespace ppc
