#include "core/load/isl_text.h"

#include "core/load/isl/jscop.h"
#include "core/load/isl/region.h"
#include "core/model/error.h"
#include "core/model/isl_context.h"

namespace espalier {
namespace {

using namespace isltext;

constexpr double secondsToRead = 10;

Extras extrasOf(Values& values, const Node& root) {
  const auto relation = [&](const std::string& key) -> std::optional<Relation> {
    if (const Node* node = root.find(key))
      return Relation{values.unionMap(*node), node->position};
    return {};
  };
  return {relation("reads"), relation("writes"), relation("dependences"), root.find("statements"),
          root.find("domain")->position};
}

RegionDescription readSection(const Source& source, const Section& section) {
  Values values(source);
  if (isBareMap(source, section)) {
    const std::size_t begin = skipComments(source.text(), section.begin);
    const Node map{Node::Kind::Scalar, begin, source.slice({begin, section.end})};
    return describeRegion(values, readFlat(source, begin, values.unionMap(map)),
                          {.position = begin});
  }
  const Node root = parseDocument(source, section);
  if (isJscop(root))
    return readJscop(values, root);
  Schedule schedule =
      holdsConstraints(source, root) ? readConstraints(values, root) : readTree(values, root);
  return describeRegion(values, std::move(schedule), extrasOf(values, root));
}

} // namespace

FileDescription readIslText(const std::string& path, const std::string& text,
                            const Cancel& cancel) {
  const Source source(path, text);
  FileDescription file;
  for (const Section& section : source.sections()) {
    const std::size_t begin = skipComments(source.text(), section.begin);
    try {
      runLimited(cancel, secondsToRead,
                 [&] { file.regions.push_back(readSection(source, section)); });
    } catch (const InputError&) {
      throw;
    } catch (const Cancelled&) {
      throw;
    } catch (const TimedOut&) {
      source.fail(begin, "isl needs too long for these sets; simplify their constraints");
    } catch (const Error& error) {
      source.fail(begin, error.what());
    }
    RegionDescription& region = file.regions.back();
    region.lines = {source.line(begin), source.line(section.end - 1)};
    if (!section.function.empty())
      region.function = section.function;
  }
  return file;
}

} // namespace espalier
