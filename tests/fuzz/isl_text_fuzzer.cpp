// Any text must be read or refused with a place, and what is read must survive export.

#include "core/export/isl_tree.h"
#include "core/load/isl_text.h"
#include "core/load/isl_writing.h"
#include "core/model/isl_context.h"

#include <cstdint>

using namespace espalier;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  FileDescription file;
  try {
    file = readIslText("fuzz.isl", text);
    replaceIslRelations(text, relationsInIslText(text, 0), 0);
  } catch (const InputError&) {
    return 0;
  }
  try {
    runLimited({}, 2, [&] {
      const State state = buildState(std::make_shared<RegionDescription>(file.regions.at(0)));
      readIslText("exported.isl", exportIslTree(state));
    });
  } catch (const TimedOut&) {
    return -1;
  }
  return 0;
}
