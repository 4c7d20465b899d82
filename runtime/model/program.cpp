#include "runtime/model/program.h"

#include <algorithm>
#include <set>

#include "compiler/frontend/frontend.h"
#include "compiler/lower/storage.h"
#include "runtime/data/sources.h"
#include "runtime/model/bundle.h"
#include "runtime/model/inputs_declared.h"
#include "support/fork_guard.h"

namespace ppc {
namespace {

ValueType to_value_type(const ast::Type& type) {
  using enum ValueType::Element;
  ValueType result{type.base == ast::Base::Tuple ? Tuple
                   : type.base == ast::Base::Int ? Int
                                                 : Real,
                   type.rank()};
  std::ranges::transform(type.fields, std::back_inserter(result.fields), to_value_type);
  return result;
}

}  // namespace

Program::State::State(SourceFile source, FrontendOptions frontend_options, HostFunctions functions)
    : host_functions(std::move(functions)) {
  const model::ForkGuard guard;
  frontend_options.host_functions = &host_functions;
  tree = read_program(std::move(source), frontend_options);
}

Program Program::from_file(const std::filesystem::path& file, const ProgramOptions& options) {
  SourceFile source = read_source_file(file);
  return from_source(std::move(source.text), source.name, options);
}

Program Program::from_source(std::string source, const std::string& name, const ProgramOptions& options) {
  return Program(std::make_shared<const State>(
      SourceFile{name, std::move(source)}, FrontendOptions{options.include_paths}, options.host_functions));
}

Program Program::from_bundle(std::string_view bundle, HostFunctions host_functions) {
  const std::vector<SourceFile> files = model::read_bundle(bundle);
  return Program(std::make_shared<const State>(
      files.front(), FrontendOptions{.included = std::vector(files.begin() + 1, files.end())},
      std::move(host_functions)));
}

std::string Program::bundle() const { return model::write_bundle(state_->tree); }

const std::string& Program::source() const { return state_->tree.files.front()->text; }

std::vector<DeclaredVariable> Program::variables() const {
  const ast::Program& tree = state_->tree;
  std::vector<DeclaredVariable> variables;
  for (const auto& [block, statements] : {std::pair{Block::Data, &tree.data},
                                          {Block::Parameters, &tree.parameters},
                                          {Block::TransformedParameters, &tree.transformed_parameters},
                                          {Block::GeneratedQuantities, &tree.generated_quantities}}) {
    for (const ast::Declaration* declaration : lower::declarations(*statements)) {
      variables.push_back({declaration->variable->name, block, to_value_type(declaration->variable->type)});
    }
  }
  return variables;
}

std::vector<std::string> Program::function_names() const {
  std::set<std::string> names;
  for (const auto& function : state_->tree.functions) names.insert(function->name);
  return {names.begin(), names.end()};
}

Data Program::read_data(const DataSources& sources) const {
  const std::vector<model::DeclaredInput> inputs = model::get_declared_inputs(state_->tree);
  return data::read_sources(sources, std::vector<data::RequiredVariable>(inputs.begin(), inputs.end()));
}

const std::vector<std::string>& Program::warnings() const { return state_->tree.warnings; }

std::vector<std::filesystem::path> Program::files() const {
  std::vector<std::filesystem::path> files;
  for (const auto& file : state_->tree.files) files.emplace_back(file->name);
  return files;
}

}  // namespace ppc
