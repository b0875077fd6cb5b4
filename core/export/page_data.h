#pragma once

// What the script of the HTML page reads (resources/page/data.js).
//
// It is one JSON object, deflated and in base 64, so that no text of the user's can end its
// element. Most of a state is the same as in the state before, and most of a slice the same as in
// the next slice, so all that is large stands once in `pool`, a list of strings, and is named by
// its position there:
//
// - a table is rows of integers, each stored as its difference from the row before;
// - a drawing is a table with one row for each line of its SVG;
// - a look is the outline, colour and radius of a dot.
//
// Instances are numbered by statement and iteration, which a reordering leaves as they are.

#include "core/export/report.h"

#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>

namespace espalier {

class PageData {
public:
  /// Takes the report's states and source.
  explicit PageData(const Report& report);

  /// Returns the drawing's position in the pool.
  long addDrawing(const Scene& scene);
  /// Makes darkColours cover a scene that is drawn outside the data.
  void addColours(const Scene& scene);

  std::string packed() const;
  /// Rules of CSS that give each colour of the scenes its value for a dark page.
  std::string darkColours() const;

private:
  using Json = nlohmann::json;
  using Table = std::vector<std::vector<long>>;
  struct Numbering;

  long addText(const std::string& text);
  long addTable(const Table& rows);
  long addLook(Dot dot);
  Json traceJson(const Trace& trace);
  Json viewJson(const Trace& trace, const Numbering& numbering, bool transformed, Json& statements);

  Json states_ = Json::array();
  Json source_;
  std::unordered_map<std::string, long> pool_;
  std::map<std::uint32_t, std::uint32_t> darkOf_;
};

} // namespace espalier
