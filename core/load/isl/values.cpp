#include "core/load/isl/values.h"

#include "core/load/isl/dialect.h"
#include "core/model/error.h"
#include "core/model/isl_context.h"
#include "core/model/names.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/options.h>

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>

namespace espalier::isltext {
namespace {

/// isl tells the place and cause of a syntax error only to stderr. While this lives, it collects
/// what its own thread writes there; what other threads write passes through.
class Complaints {
public:
  Complaints() : lock_(mutex()), original_(stderr) {
    listening = &text_;
    stderr = stream();
    isl_options_set_on_error(islContext().get(), ISL_ON_ERROR_WARN);
  }
  ~Complaints() {
    isl_options_set_on_error(islContext().get(), ISL_ON_ERROR_CONTINUE);
    stderr = original_;
    listening = nullptr;
  }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  const std::string& text() const { return text_; }

private:
  static std::mutex& mutex() {
    static std::mutex one;
    return one;
  }

  static ssize_t receive(void*, const char* bytes, std::size_t size) {
    if (!listening)
      return ::write(STDERR_FILENO, bytes, size);
    listening->append(bytes, size);
    return static_cast<ssize_t>(size);
  }

  /// Never closed, since another thread may still hold it.
  static FILE* stream() {
    static FILE* const one = [] {
      FILE* opened = fopencookie(nullptr, "w", {.write = receive});
      setvbuf(opened, nullptr, _IONBF, 0);
      return opened;
    }();
    return one;
  }

  static inline thread_local std::string* listening = nullptr;
  std::lock_guard<std::mutex> lock_;
  FILE* original_;
  std::string text_;
};

/// isl's words for functions and constants, which users also give to their variables.
bool isReserved(const std::string& name) {
  static const std::set<QString> words = {"min", "max", "floor", "ceil", "floord", "ceild"};
  return words.contains(QString::fromStdString(name).toLower());
}

/// The text with each name, its primes included, replaced by what `replace` makes of it and its
/// position. The names of functions stay.
template <typename Replace>
std::string withNames(const std::string& text, Replace replace) {
  std::string result;
  for (std::size_t position = 0; position < text.size();) {
    if (!isNameCharacter(text[position]) || std::isdigit(text[position]) != 0) {
      result += text[position++];
      continue;
    }
    const std::size_t end =
        std::min(text.find_first_not_of('\'', endOfName(text, position)), text.size());
    const std::string name = text.substr(position, end - position);
    result += text[skipSpace(text, end)] == '(' ? name : replace(name, position);
    position = end;
  }
  return result;
}

/// "n_prime" for "n'".
std::string withPrimesSpelt(const std::string& name) {
  std::string spelt;
  for (const char letter : name)
    spelt += letter == '\'' ? "_prime" : std::string(1, letter);
  return spelt;
}

[[noreturn]] void explain(const Source& source, const Node& node, const std::string& what,
                          const std::string& complaint) {
  static const QRegularExpression syntax(R"(\((\d+), (\d+)\): ([^\n]*)\n(got [^\n]*)?)");
  const auto match = syntax.match(QString::fromStdString(complaint));
  if (!match.hasMatch())
    source.fail(node.position, fmt::format("this is not {}", what));
  std::size_t lineStart = 0;
  for (int line = 1; line < match.captured(1).toInt(); ++line)
    lineStart = endOfLine(node.text, lineStart) + 1;
  const std::size_t within = lineStart + std::max(match.captured(2).toInt(), 1) - 1;
  std::string cause = match.captured(3).toStdString();
  if (match.hasCaptured(4))
    cause += ", " + match.captured(4).trimmed().toStdString();
  if (cause.starts_with("unknown identifier"))
    cause += "; declare a parameter in front, as in [n] -> { ... }";
  source.fail(node.position + std::min(within, node.text.size()),
              fmt::format("cannot read {}: {}", what, cause));
}

void checkDimensions(const Source& source, const Node& node) {
  std::vector<int> commas;
  for (const char character : node.text) {
    if (character == '[')
      commas.push_back(0);
    else if (character == ']' && !commas.empty())
      commas.pop_back();
    else if (character == ',' && !commas.empty() && ++commas.back() >= maxDimensions &&
             node.key != "schedule")
      source.fail(node.position,
                  fmt::format("a tuple has more than the limit of {} dimensions", maxDimensions));
  }
}

} // namespace

/// isl cannot read a variable called `min`, and takes the parameters n and n' for one. Names that
/// differ in the text must still differ afterwards.
std::string Values::withReadableNames(const std::string& text) {
  const std::size_t listEnd = text[skipSpace(text, 0)] == '[' ? text.find_first_of("]{") : 0;
  std::set<std::string> names;
  std::set<std::string> primed;
  withNames(text, [&](const std::string& name, std::size_t position) {
    if (name.ends_with('\'') && position < listEnd)
      primed.insert(name);
    return *names.insert(name).first;
  });
  const auto rename = [&](const std::string& name, const std::string& wanted) {
    std::set<std::string> taken = names;
    for (const auto& [written, given] : renamed_)
      taken.insert(given);
    renamed_.emplace(name, unusedName(taken, wanted));
  };
  const auto readable = [&](const std::string& name, std::size_t = 0) {
    const bool applies =
        renamed_.contains(name) && (primed.contains(name) || !name.ends_with('\''));
    return applies ? renamed_.at(name) : islName(name);
  };
  for (const std::string& name : primed)
    rename(name, withPrimesSpelt(name));
  for (const std::string& name : names)
    if (const std::string given = readable(name); given != name && names.contains(given))
      rename(given, given);
  return withNames(text, readable);
}

std::string Values::text(const Node& node, const std::string& what) {
  if (node.kind != Node::Kind::Scalar)
    source_.fail(node.position, fmt::format("expected {} in quotes", what));
  std::string text = node.text;
  for (std::size_t at = 0; (at = text.find("\\\n", at)) != std::string::npos;)
    text[at] = ' ';
  const std::size_t end = endOfValue(source_, text, node.position, skipComments(text, 0));
  if (const std::size_t more = skipComments(text, end); more < text.size())
    source_.fail(node.position + more, fmt::format("there is more text after {}", what));
  checkDimensions(source_, node);
  return withReadableNames(text.substr(0, end));
}

template <typename Read>
auto Values::parse(const Node& node, const std::string& what, Read read) {
  const std::string prepared = text(node, what);
  const Complaints complaints;
  auto* object = read(islContext().get(), prepared.c_str());
  if (!object)
    explain(source_, node, what, complaints.text());
  auto result = isl::manage(object);
  if (!complaints.text().empty())
    explain(source_, node, what, complaints.text());
  noteParameters(result.space());
  return result;
}

void Values::noteParameters(const isl::space& space) {
  for (const std::string& name : parametersOf(space))
    if (std::ranges::count(parameters_, name) == 0)
      parameters_.push_back(name);
}

isl::set Values::set(const Node& node) {
  return parse(node, "a set", isl_set_read_from_str);
}

isl::union_set Values::unionSet(const Node& node) {
  return parse(node, "a set", isl_union_set_read_from_str);
}

isl::union_map Values::unionMap(const Node& node) {
  return parse(node, "a map", isl_union_map_read_from_str);
}

isl::multi_union_pw_aff Values::functions(const Node& node) {
  return parse(node, "a list of functions", isl_multi_union_pw_aff_read_from_str);
}

isl::union_pw_multi_aff Values::contraction(const Node& node) {
  const isl::union_map map = unionMap(node);
  if (!map.is_single_valued())
    source_.fail(node.position, "a contraction must give one group for each instance");
  return map.as_union_pw_multi_aff();
}

std::string islName(const std::string& name) {
  return name.size() <= 6 && isReserved(name) ? name + "_" : name;
}

std::string userName(const std::string& name) {
  const std::string stem = name.substr(0, name.size() - 1);
  return name.ends_with('_') && isReserved(stem) ? stem : name;
}

std::optional<isl::map> tryMap(const std::string& text) {
  const std::string readable =
      withNames(text, [](const std::string& name, std::size_t) { return islName(name); });
  isl_map* map = isl_map_read_from_str(islContext().get(), readable.c_str());
  return map ? std::optional(isl::manage(map)) : std::nullopt;
}

std::string example(const isl::union_set& instances) {
  const isl::point point = instances.sample_point();
  const isl::set set = point.as_set();
  const auto values = [&](isl_dim_type type) {
    std::vector<std::string> texts;
    for (int position = 0; position < isl_set_dim(set.get(), type); ++position) {
      texts.push_back(
          printed(isl::manage(isl_point_get_coordinate_val(point.get(), type, position))));
      if (type == isl_dim_param)
        texts.back() = isl_set_get_dim_name(set.get(), type, position) + (" = " + texts.back());
    }
    return fmt::format("{}", fmt::join(texts, ", "));
  };
  const std::string parameters = values(isl_dim_param);
  return fmt::format("{}[{}]{}", tupleName(set), values(isl_dim_set),
                     parameters.empty() ? "" : " (" + parameters + ")");
}

} // namespace espalier::isltext
