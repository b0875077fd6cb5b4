#include "core/workspace/stored_input.h"

#include "core/load/flags.h"
#include "core/model/description_json.h"
#include "core/model/json_bytes.h"
#include "core/model/json_fields.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace espalier {

NLOHMANN_JSON_SERIALIZE_ENUM(InputKind,
                             {{InputKind::C, "c"}, {InputKind::Ir, "ir"}, {InputKind::Isl, "isl"}})

using nlohmann::json;

namespace {

/// Ties the stored model to the stored text.
std::string digestOf(const json& input, const json& model) {
  const std::string both =
      dumpBytes({input.at("text"), input.at("flags"), input.at("viaIr"), model});
  return QCryptographicHash::hash(QByteArray::fromStdString(both), QCryptographicHash::Sha256)
      .toHex()
      .toStdString();
}

} // namespace

void writeInput(const Input& input, const std::string& /*workspacePath*/, json& out) {
  out["input"] = {
      {"path", QFileInfo(QString::fromStdString(input.path)).absoluteFilePath().toStdString()},
      {"text", input.text},
      {"flags", input.flags},
      {"viaIr", input.viaIr}};
  json& model =
      out["model"] = {{"reader", input.kind}, {"file", input.file}, {"module", input.module}};
  if (input.origin)
    model["origin"] = {{"path", input.origin->path}, {"text", input.origin->text}};
  out["seal"] = digestOf(out["input"], model);
}

std::shared_ptr<const Input> readInput(const json& in, const std::string& /*workspacePath*/,
                                       const Cancel& cancel) {
  const json& stored = in.at("input");
  const std::vector<std::string> flags = allowedFlags(stored.at("flags"));
  if (!in.contains("model") || in.value("seal", "") != digestOf(stored, in["model"]))
    return load(
        {stored.at("path"), stored.at("text").get<std::string>(), flags, stored.at("viaIr")},
        cancel);
  const json& model = in["model"];
  Input input{model.at("reader"), stored.at("path"), stored.at("text"), flags,
              stored.at("viaIr"), model.at("module")};
  if (model.contains("origin"))
    input.origin = StoredFile{model["origin"].at("path"), model["origin"].at("text")};
  model.at("file").get_to(input.file);
  return std::make_shared<Input>(std::move(input));
}

} // namespace espalier
