#pragma once
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "compiler/frontend/deprecations.h"
#include "compiler/frontend/overloads.h"
#include "compiler/frontend/recursion.h"

namespace ppc::frontend {

class Library;

enum class Section : std::uint8_t {
  Functions,
  Data,
  TransformedData,
  Parameters,
  TransformedParameters,
  Model,
  GeneratedQuantities,
};

/// The checker's state at one location: the visible names, the enclosing constructs and the diagnostics so
/// far.
class Scope {
 public:
  explicit Scope(Library& library) : library_(library) {}

  Section section = Section::Functions;
  const ast::Function* function = nullptr;  ///< The function whose body is being checked, or null.
  int loop_depth = 0;
  bool in_fixed_size =
      false;  ///< True in the size of a block-level variable, which must depend only on data.
  bool has_integer_parameters = false;
  bool in_shape_query = false;  ///< True for the variable in a call such as `rows(x)`.

  std::vector<std::string> imputed_names;
  std::unordered_map<const ast::Variable*, const ast::Variable*> imputed_parameters;  ///< By data variable.

  std::map<std::string, Overloads, std::less<>> user_functions;
  Callees callees;
  DeprecationLog deprecations;

  /// Library code is exempt from the rules on reserved words, suffixes and data.
  [[nodiscard]] bool in_library() const { return function != nullptr && function->in_library; }
  [[nodiscard]] bool in_function_ending(std::string_view suffix) const {
    return function != nullptr && function->name.ends_with(suffix);
  }

  /// Runs `check`, and returns whether it succeeded. In user code an `Error` is recorded instead of thrown,
  /// so that checking continues with the next construct.
  bool recover(const std::function<void()>& check);
  /// Throws one `Error` with all recorded errors, if there are any.
  void throw_errors() const;
  [[nodiscard]] std::size_t get_error_count() const { return errors_.size(); }

  /// Records that an error explains why the variable `name` is not declared.
  void mark_reported(std::string_view name) { reported_names_.emplace(name); }
  /// If `name` was marked, abandons the current construct without recording another error.
  void skip_if_reported(std::string_view name) const;

  /// Does nothing in library code.
  void warn(const SourceSpan& span, std::string_view message, std::string_view help = {});

  /// Returns the warnings, with the note on deprecated syntax last.
  [[nodiscard]] std::vector<Diagnostic> warnings() const;

  /// Fails if the name is reserved or is that of a visible variable.
  void declare(ast::Variable& variable);
  [[nodiscard]] ast::Variable* find_variable(std::string_view name) const;

  /// Its destructor removes the variables that were declared during its lifetime.
  class Nested {
   public:
    explicit Nested(Scope& scope) : scope_(scope), outer_(scope.declared_.size()) {}
    Nested(const Nested&) = delete;
    ~Nested();

   private:
    Scope& scope_;
    std::size_t outer_;
  };

  [[nodiscard]] const Overloads& user_overloads(std::string_view name) const;
  [[nodiscard]] Overloads library_overloads(std::string_view name) const;  ///< Only visible ones.
  [[nodiscard]] Overloads overloads(std::string_view name) const;          ///< User and library ones.

  [[nodiscard]] std::vector<std::string_view> variable_names() const { return declared_; }
  [[nodiscard]] std::vector<std::string_view> function_names() const;

  /// Fails if a program may not give this name to a variable or a function.
  void check_name(std::string_view name, const SourceSpan& span);

 private:
  Library& library_;
  std::vector<Diagnostic> warnings_;
  std::size_t warning_count_ = 0;
  std::vector<Diagnostic> errors_;
  std::set<std::string, std::less<>> reported_names_;
  std::unordered_map<std::string_view, ast::Variable*> variables_;
  std::vector<std::string_view> declared_;
};

}  // namespace ppc::frontend
