#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace espalier::isltext {

// Far above real use, and low enough that anything past them is refused at once.
constexpr std::size_t maxBytes = std::size_t{8} << 20;
constexpr int maxNesting = 400;  ///< Levels of YAML.
constexpr int maxBrackets = 100; ///< Levels within one set or map.
constexpr int maxStatements = 2000;
constexpr int maxPieces = 10000; ///< Parts of one set or map.
constexpr int maxDimensions = 100;
constexpr std::size_t maxBodyTokens = 10000;
constexpr int maxBodyNesting = 200;

/// Bytes [begin, end) of a Source.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// One schedule of a file. Only Polly's output holds several.
struct Section : Range {
  std::string function;
};

/// A file's text, and the places in it.
class Source {
public:
  /// Drops a byte-order mark and carriage returns. Refuses what is too large or is not text.
  Source(std::string path, const std::string& contents);

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  std::string slice(Range range) const {
    return text_.substr(range.begin, range.end - range.begin);
  }
  int line(std::size_t position) const;
  int column(std::size_t position) const;

  /// The whole text, or what follows each of Polly's headings. Never empty.
  std::vector<Section> sections() const;

  /// Throws an InputError for this place.
  [[noreturn]] void fail(std::size_t position, const std::string& cause) const;

private:
  std::string path_;
  std::string text_;
  std::vector<std::size_t> lineStarts_;
};

bool isNameCharacter(char character);
/// The end of the run of letters, digits and underscores at `position`.
std::size_t endOfName(const std::string& text, std::size_t position);
/// The first position from there on that is not white space, or the text's size.
std::size_t skipSpace(const std::string& text, std::size_t position);
/// The same, past # comments too.
std::size_t skipComments(const std::string& text, std::size_t position);
/// The position of the line end that follows, or the text's size.
std::size_t endOfLine(const std::string& text, std::size_t position);

} // namespace espalier::isltext
