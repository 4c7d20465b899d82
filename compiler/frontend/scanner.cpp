#include "compiler/frontend/scanner.h"

#include <StanLexer.h>
#include <fmt/core.h>

#include "compiler/frontend/diagnostics.h"
#include "compiler/frontend/disambiguate_tokens.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/type_names.h"
#include "support/ascii.h"

namespace ppc::frontend {
namespace {

namespace fs = std::filesystem;
using Lexer = ppc_grammar::StanLexer;

constexpr std::string_view kInclude = "#include";

/// Hands the lexer one byte at a time. ANTLR's own stream insists on UTF-8.
class ByteStream final : public antlr4::CharStream {
 public:
  explicit ByteStream(std::string_view bytes) : bytes_(bytes) {}

  std::size_t LA(ssize_t ahead) override {
    const std::size_t at = position_ + (ahead > 0 ? ahead - 1 : ahead);
    return at < bytes_.size() ? static_cast<unsigned char>(bytes_[at]) : EOF;
  }
  void consume() override { ++position_; }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  std::size_t index() override { return position_; }
  void seek(std::size_t index) override { position_ = index; }
  std::size_t size() override { return bytes_.size(); }
  std::string getText(const antlr4::misc::Interval& interval) override {
    return std::string(bytes_.substr(interval.a, interval.length()));
  }
  [[nodiscard]] std::string getSourceName() const override { return UNKNOWN_SOURCE_NAME; }
  [[nodiscard]] std::string toString() const override { return std::string(bytes_); }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

using Keywords = std::unordered_map<std::string, std::size_t>;

Keywords read_keywords(const antlr4::dfa::Vocabulary& vocabulary) {
  Keywords keywords;
  for (std::size_t kind = Lexer::FUNCTIONS; kind <= Lexer::TUPLE; ++kind) {
    const std::string quoted = vocabulary.getLiteralName(kind);
    keywords.emplace(quoted.substr(1, quoted.size() - 2), kind);
  }
  for (const std::string_view word : get_type_keywords()) keywords.emplace(word, Lexer::TYPE_NAME);
  return keywords;
}

[[noreturn]] void fail_on_character(SourceSpan span) {
  const auto byte = static_cast<unsigned char>(span.text().front());
  if (byte == '"') fail(span, "this string is not closed on its line");
  if (byte == '_') fail(span, "a name must start with a letter");
  if (byte == '.') fail(span, "unexpected character `.`", "a name holds only letters, digits and `_`");
  if (byte == '&') fail(span, "unexpected character `&`", "write `&&` for \"and\"");
  if (ascii::is_printable(span.text().front()))
    fail(span, fmt::format("unexpected character `{}`", span.text()));
  fail(span, fmt::format("unexpected byte 0x{:02X}", byte),
       "outside comments and strings, a program is ASCII");
}

/// `# include priors.stan` would pass for an old comment, and the priors would be lost.
bool is_mistyped_include(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("# \t"), line.size()));
  return std::ranges::equal(line.substr(0, kInclude.size() - 1), kInclude.substr(1), {}, ascii::to_lower) &&
         line.contains(".stan");
}

/// Runs the lexer, following #include.
class Reader {
 public:
  Reader(const Includes& includes, DeprecationLog& deprecations)
      : includes_(includes), deprecations_(deprecations) {}

  void read(const SourceSpan& text) {
    bytes_read_ += text.text().size();
    if (bytes_read_ > kMaxSourceBytes) {
      fail({text.file},
           fmt::format("a program is limited to {} MB, with all that it includes", kMaxSourceBytes >> 20U),
           "give large constants as data");
    }
    ByteStream bytes(text.text());
    Lexer lexer(&bytes);
    static const Keywords keywords = read_keywords(lexer.getVocabulary());
    for (auto token = lexer.nextToken(); token->getType() != Lexer::EOF; token = lexer.nextToken()) {
      const SourceSpan span{text.file, static_cast<std::uint32_t>(text.begin + token->getStartIndex()),
                            static_cast<std::uint32_t>(text.begin + token->getStopIndex() + 1)};
      switch (token->getType()) {
        case Lexer::IDENTIFIER: {
          const auto keyword = keywords.find(std::string(span.text()));
          tokens.push_back({keyword == keywords.end() ? token->getType() : keyword->second, span});
          break;
        }
        case Lexer::HASH:
          bytes.seek(token->getStartIndex() + read_hash({text.file, span.begin, text.end}));
          break;
        case Lexer::IMAGINARY: fail_unsupported(span, "complex numbers");
        case Lexer::OPEN_COMMENT: fail(span, "this comment is never closed");
        case Lexer::UNEXPECTED: fail_on_character(span);
        default: tokens.push_back({token->getType(), span});
      }
    }
  }

  std::vector<Token> tokens;

 private:
  /// Reads the #include or the old comment that `rest` starts with, and gives its length.
  std::size_t read_hash(const SourceSpan& rest) {
    const std::string_view text = rest.text();
    const auto find = [&](std::string_view marks, std::size_t from) {
      return std::min(text.find_first_of(marks, from), text.size());
    };
    const auto up_to = [&](std::size_t length) {
      return SourceSpan{rest.file, rest.begin, static_cast<std::uint32_t>(rest.begin + length)};
    };
    if (!text.starts_with(kInclude) || find(" \t\r\n\"<", kInclude.size()) != kInclude.size()) {
      const SourceSpan comment = up_to(find("\r\n", 0));
      if (is_mistyped_include(comment.text())) {
        fail(comment, "this is neither an `#include` nor plainly a comment",
             "write `#include FILE`, or start a comment with `//`");
      }
      deprecations_.record(comment, "the comment mark `#`", "`//`");
      return comment.text().size();
    }
    std::size_t first = std::min(text.find_first_not_of(" \t", kInclude.size()), text.size());
    const bool quoted = text.substr(first).starts_with('"') || text.substr(first).starts_with('<');
    first += quoted ? 1 : 0;
    const std::size_t last = find(quoted ? "\">\r\n" : " \t\r\n", first);
    const SourceSpan directive = up_to(std::min(last + (quoted ? 1 : 0), text.size()));
    if (first == last) fail(directive, "expected a file name after `#include`");
    include(text.substr(first, last - first), directive);
    return directive.text().size();
  }

  void include(std::string_view name, const SourceSpan& directive) {
    if (open_files_.size() == kMaxIncludeDepth) {
      fail(directive,
           fmt::format("includes are nested too deeply: the limit is {} levels", kMaxIncludeDepth));
    }
    if (includes_.files.size() > kMaxIncludeCount) {
      fail(directive,
           fmt::format("a program is limited to {} includes, repeats among them", kMaxIncludeCount));
    }
    const SourceFile& file = *includes_.files.emplace_back(std::make_unique<SourceFile>(
        includes_.frontend_options.included ? next_given(directive) : open(name, directive)));
    open_files_.emplace_back(file.name);
    read(whole(file));
    open_files_.pop_back();
  }

  [[nodiscard]] SourceFile next_given(const SourceSpan& directive) const {
    const std::vector<SourceFile>& given = *includes_.frontend_options.included;
    const std::size_t next = includes_.files.size() - 1;
    if (next >= given.size()) fail(directive, "the bundle lacks the file that this line includes");
    return given[next];
  }

  [[nodiscard]] SourceFile open(std::string_view name, const SourceSpan& directive) const {
    const fs::path path = locate(name, directive);
    for (const fs::path& outer : open_files_) {
      if (std::error_code error; fs::equivalent(path, outer, error)) {
        fail(directive, fmt::format("`{}` includes itself", path.string()));
      }
    }
    return read_source_file(path);
  }

  [[nodiscard]] fs::path locate(std::string_view name, const SourceSpan& directive) const {
    std::vector<fs::path> directories = includes_.frontend_options.include_paths;
    directories.push_back(fs::path(directive.file->name).parent_path());
    std::string searched;
    for (const fs::path& directory : directories) {
      // A leading slash is how rstantools packages write a path below an include directory.
      for (const fs::path& path : {directory / name, directory / fs::path(name).relative_path()}) {
        if (std::error_code error; fs::is_regular_file(path, error)) return path;
      }
      searched +=
          fmt::format("{}{}", searched.empty() ? "" : ", ", directory.empty() ? "." : directory.string());
    }
    fail(directive, fmt::format("cannot find `{}` to include", name), "looked in " + searched);
  }

  const Includes& includes_;
  DeprecationLog& deprecations_;
  std::vector<fs::path> open_files_;
  std::size_t bytes_read_ = 0;
};

}  // namespace

std::vector<Token> scan(const SourceSpan& text, const Includes& includes, DeprecationLog& deprecations) {
  Reader reader(includes, deprecations);
  reader.read(text);
  std::vector<Token> tokens = disambiguate_tokens(std::move(reader.tokens));
  const SourceSpan last = tokens.empty() ? text : tokens.back().span;
  tokens.push_back({Lexer::EOF, {last.file, last.end, last.end}});
  return tokens;
}

}  // namespace ppc::frontend
