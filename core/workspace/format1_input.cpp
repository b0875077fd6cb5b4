#include "core/workspace/format1_input.h"

#include "core/load/c_input.h"
#include "core/load/files.h"
#include "core/load/ir_input.h"
#include "core/model/error.h"
#include "core/model/json_bytes.h"
#include "core/workspace/format1_model.h"

#include <nlohmann/json.hpp>

namespace espalier {
namespace {

using nlohmann::json;

bool isSealed(const json& workspace) {
  const json& input = workspace.at("input");
  return workspace.value("seal", "") ==
         digestOf(dumpBytes(
             {input.at("text"), input.at("flags"), input.at("viaIr"), workspace.at("model")}));
}

} // namespace

std::shared_ptr<const Input> readFormat1Input(Input input, const json& workspace,
                                              const Cancel& cancel) {
  const json& model = workspace.at("model");
  for (const json& header : model.at("file").value("headers", json::array()))
    input.file.headers.push_back({header.at("path"), header.at("text")});
  if (!isSealed(workspace))
    return loadAgain(input, input.text, cancel);

  if (model.contains("origin"))
    input.origin = StoredFile{model["origin"].at("path"), model["origin"].at("text")};
  try {
    if (!input.frontEnd().hasModule || !isCompiled(input.path))
      return loadAgain(input, input.text, cancel);
    // No headers were stored with --ir, but the module was, which clang had read from a pipe.
    readModule(input, model.at("module"), StoredFile{"<stdin>", input.text}, cancel);
    readOriginPragmas(input, cancel);
  } catch (const InputError&) {
    input.file = migrateFormat1Model(model.at("file"), input.text);
    input.module = model.at("module");
  }
  return std::make_shared<Input>(std::move(input));
}

} // namespace espalier
