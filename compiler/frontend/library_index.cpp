#include "compiler/frontend/library_index.h"

#include <algorithm>
#include <utility>

#include "compiler/frontend/diagnostics.h"
#include "ppc/error.h"

namespace ppc::frontend {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_word_character(char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); }

/// The non-empty pieces between the separators that stand outside any brackets, without their outer spaces.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  int depth = 0;
  for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
    if (i < text.size())
      depth += text[i] == '(' || text[i] == '[' ? 1 : text[i] == ')' || text[i] == ']' ? -1 : 0;
    if (i < text.size() && (text[i] != separator || depth != 0)) continue;
    const std::string_view piece = text.substr(start, i - start);
    if (const std::size_t first = piece.find_first_not_of(" \n"); first != std::string_view::npos) {
      pieces.push_back(piece.substr(first, piece.find_last_not_of(" \n") + 1 - first));
    }
    start = i + 1;
  }
  return pieces;
}

/// Splits at spaces, except the one in `array[] real`.
std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (const std::string_view piece : split(text, ' ')) {
    if (!words.empty() && words.back().starts_with("array[") && words.back().ends_with(']')) {
      words.back() = {words.back().begin(), piece.end()};
    } else {
      words.push_back(piece);
    }
  }
  return words;
}

std::string replace_words(std::string_view text, const std::vector<std::string_view>& from,
                          const std::vector<std::string_view>& to) {
  std::string result;
  result.reserve(text.size());
  for (auto at = text.begin(); at != text.end();) {
    const auto start = std::find_if(at, text.end(), is_word_character);
    const std::string_view word(start, std::find_if_not(start, text.end(), is_word_character));
    const auto found = std::ranges::find(from, word);
    result.append(at, start).append(found == from.end() ? word : to[found - from.begin()]);
    at = word.end();
  }
  return result;
}

void extend(std::string_view& view, std::string_view line) {
  view = {view.empty() ? line.begin() : view.begin(), line.end()};
}

}  // namespace

std::vector<Definition> find_definitions(std::string_view path, std::string_view text) {
  std::vector<Definition> definitions;
  Definition next{path};
  std::string_view* open = nullptr;  // The text that an indented line continues.
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (is_letter(line.front())) {
      next.line = number;
      open = &definitions.emplace_back(std::exchange(next, {path})).text;
    } else if (line.front() == '@') {
      open = &next.annotations;
    } else if (line.front() == '/') {
      if (line.starts_with("///")) extend(next.comment, line);
      open = nullptr;
    }
    if (open != nullptr) extend(*open, line);
  }
  return definitions;
}

std::string_view defined_name(std::string_view text) {
  for (std::size_t paren = text.find('('); paren != std::string_view::npos;
       paren = text.find('(', paren + 1)) {
    std::size_t start = paren;
    while (start > 0 && is_word_character(text[start - 1])) --start;
    if (const std::string_view word = text.substr(start, paren - start); word != "tuple") return word;
  }
  return {};
}

std::vector<std::string> defined_names(const Definition& definition) {
  Definition name = definition;
  name.text = defined_name(definition.text);
  if (!name.annotations.contains(name.text)) return {std::string(name.text)};
  try {
    std::vector<std::string> names = expand(name);
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  } catch (const Error&) {
    return {std::string(name.text)};  // Loading this name reports the error.
  }
}

std::vector<Annotation> read_annotations(const Definition& definition) {
  std::vector<Annotation> annotations;
  for (const std::string_view text : split(definition.annotations, '@')) {
    const std::size_t paren = text.find('(');
    Annotation& annotation = annotations.emplace_back(Annotation{text.substr(0, paren)});
    if (paren == std::string_view::npos) continue;
    if (!text.ends_with(')')) fail_in_definition(definition, "expected `)` at the end of an annotation");
    annotation.arguments = split(text.substr(paren + 1, text.size() - paren - 2), ',');
  }
  return annotations;
}

std::vector<std::string> expand(const Definition& definition) {
  std::vector<std::string> texts{std::string(definition.text)};
  for (auto& [name, choices] : read_annotations(definition)) {
    if (name != "each") continue;
    const std::size_t colon = choices.empty() ? std::string_view::npos : choices.front().find(':');
    if (colon == std::string_view::npos) fail_in_definition(definition, "expected `@each(V: first, second)`");
    const std::vector<std::string_view> words = split_words(choices.front().substr(0, colon));
    choices.front().remove_prefix(colon + 1);
    for (const std::string& text : std::exchange(texts, {})) {
      for (const std::string_view choice : choices) {
        const std::vector<std::string_view> replacements = split_words(choice);
        if (replacements.size() != words.size()) {
          fail_in_definition(definition,
                             "each choice of `@each` needs as many words as come before the colon");
        }
        texts.push_back(replace_words(text, words, replacements));
      }
    }
  }
  return texts;
}

void fail_in_definition(const Definition& definition, std::string_view message) {
  const SourceFile excerpt{std::string(definition.path), std::string(definition.text), definition.line};
  fail(whole(excerpt), message);
}

}  // namespace ppc::frontend
