#include "core/workspace/stored_input.h"

#include "core/load/excerpt.h"
#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/model/description_json.h"
#include "core/model/json_bytes.h"
#include "core/workspace/format1_input.h"

#include <fmt/format.h>

#include <filesystem>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Flags = std::vector<std::string>;

/// Raise this whenever the description structs change, or what a reader puts in them.
constexpr int modelVersion = 7;

/// Ties the stored model to the stored text.
std::string sealOf(const json& in) {
  return digestOf(dumpBytes({in.at("input"), in.at("model")}));
}

/// The folder that really holds the workspace, so that it does not matter by which name it is
/// opened.
fs::path folderOf(const std::string& workspacePath) {
  std::error_code failure;
  const fs::path path = fs::weakly_canonical(fs::absolute(workspacePath, failure), failure);
  return failure || workspacePath.empty() || fs::is_other(path, failure) ? fs::current_path()
                                                                         : path.parent_path();
}

/// Makes the paths of an input relative to its workspace. The way to the source's folder is the
/// real one. The others go on from there as clang spelt them, so that each #include finds its
/// header again.
class RelativePaths {
public:
  RelativePaths(const std::string& source, const std::string& workspacePath) {
    const fs::path folder = fs::absolute(source).parent_path();
    std::error_code failure;
    const fs::path real = fs::weakly_canonical(folder, failure);
    sourceFolder_ = folder.lexically_normal();
    toSourceFolder_ = (failure ? sourceFolder_ : real).lexically_relative(folderOf(workspacePath));
  }

  std::string of(const std::string& path) const {
    const fs::path onward = fs::absolute(path).lexically_normal().lexically_relative(sourceFolder_);
    return (toSourceFolder_ / onward).lexically_normal();
  }

  json of(const StoredFile& file) const { return {{"path", of(file.path)}, {"text", file.text}}; }

  /// A header that is looked for on the include path stays a bare name; other paths start with a
  /// dot.
  Flags of(const Flags& flags) const {
    return withPaths(flags, [&](const std::string& path, bool) {
      const std::string relative = of(path);
      return !path.starts_with('/')        ? path
             : relative.starts_with("../") ? relative
                                           : "./" + relative;
    });
  }

  /// A compiler's message may name files too.
  Diagnostic of(Diagnostic diagnostic) const {
    if (!diagnostic.file.empty())
      diagnostic.file = of(diagnostic.file);
    if (sourceFolder_.has_relative_path())
      diagnostic.message = QByteArray::fromStdString(diagnostic.message)
                               .replace((sourceFolder_ / "").c_str(), "")
                               .toStdString();
    return diagnostic;
  }

private:
  fs::path sourceFolder_;
  fs::path toSourceFolder_;
};

json inputJson(const Input& input, const RelativePaths& relative) {
  json stored = {
      {"path", relative.of(input.path)}, {"text", input.text},   {"flags", json::array()},
      {"includes", json::array()},       {"viaIr", input.viaIr}, {"headers", json::array()}};
  if (input.line != 0)
    stored["line"] = input.line;
  for (const std::string& flag : relative.of(input.flags))
    stored[namesPath(flag) ? "includes" : "flags"].push_back(flag);
  for (const StoredFile& header : input.file.headers)
    stored["headers"].push_back(relative.of(header));
  if (input.origin)
    stored["origin"] = relative.of(*input.origin);
  if (input.omissions) {
    json cuts = json::array();
    for (const Span& cut : input.omissions->cuts)
      cuts.push_back({cut.begin, cut.end});
    stored["omitted"] = {{"cuts", cuts},
                         {"source", input.omissions->sourceDigest},
                         {"headers", input.omissions->headersDigest}};
  }
  return stored;
}

json modelJson(const Input& input, const RelativePaths& relative) {
  FileDescription file = input.file;
  file.headers.clear();
  for (Diagnostic& diagnostic : file.diagnostics)
    diagnostic = relative.of(diagnostic);
  json model = {{"version", modelVersion}, {"reader", input.frontEnd().name}, {"file", file}};
  if (input.frontEnd().hasModule && input.module != input.text)
    model["module"] = input.module;
  return model;
}

std::string pathFrom(const fs::path& folder, const std::string& stored) {
  return (folder / stored).lexically_normal();
}

/// The input without its model.
Input sourcesOf(const json& stored, const fs::path& folder) {
  const auto fileOf = [&](const json& file) {
    return StoredFile{pathFrom(folder, file.at("path")), file.at("text")};
  };
  Flags flags = withPaths(stored.value("includes", Flags()), [&](const std::string& path, bool) {
    return path.starts_with("./") || path.starts_with("../") ? pathFrom(folder, path) : path;
  });
  const fs::path source = pathFrom(folder, stored.at("path"));
  Flags others = stored.at("flags");
  // A response file was never in force for the stored model.
  std::erase_if(others, [](const std::string& flag) { return flag.starts_with('@'); });
  for (const std::string& flag : absoluteFlags(others, source.parent_path()))
    flags.push_back(flag);
  Input input{.path = source,
              .text = stored.at("text"),
              .flags = allowedFlags(flags),
              .viaIr = stored.at("viaIr"),
              .line = stored.value("line", 0)};
  for (const json& header : stored.value("headers", json::array()))
    input.file.headers.push_back(fileOf(header));
  if (stored.contains("origin"))
    input.origin = fileOf(stored["origin"]);
  if (const auto omitted = stored.find("omitted"); omitted != stored.end()) {
    input.omissions = {{}, omitted->at("source"), omitted->at("headers")};
    for (const json& cut : omitted->at("cuts"))
      input.omissions->cuts.push_back({cut.at(0), cut.at(1)});
  }
  return input;
}

InputKind readerOf(const json& model) {
  for (const FrontEnd& frontEnd : frontEnds())
    if (model.at("reader") == frontEnd.name)
      return frontEnd.kind;
  throw std::invalid_argument(fmt::format("there is no reader {}", dumpBytes(model["reader"])));
}

void addModel(Input& input, const json& model, const fs::path& folder) {
  FileDescription file = model.at("file");
  file.headers = std::move(input.file.headers);
  for (Diagnostic& diagnostic : file.diagnostics)
    if (!diagnostic.file.empty())
      diagnostic.file = pathFrom(folder, diagnostic.file);
  input.file = std::move(file);
  if (input.frontEnd().hasModule)
    input.module = model.value("module", input.text);
}

} // namespace

void writeInput(const Input& input, const std::string& workspacePath, json& out) {
  const RelativePaths relative(input.path, workspacePath);
  out["input"] = inputJson(input, relative);
  out["model"] = modelJson(input, relative);
  out["seal"] = sealOf(out);
}

std::shared_ptr<const Input> readInput(const json& in, const std::string& workspacePath,
                                       const Cancel& cancel) {
  const fs::path folder = folderOf(workspacePath);
  Input input = sourcesOf(in.at("input"), folder);
  const bool hasModel = in.contains("model");
  if (hasModel)
    input.kind = readerOf(in["model"]);
  if (hasModel && !in["model"].contains("version"))
    return readFormat1Input(std::move(input), in, cancel);

  const bool sealed = hasModel && in.value("seal", "") == sealOf(in);
  if (sealed && in["model"]["version"] == modelVersion)
    addModel(input, in["model"], folder);
  // A text that was saved without any region need not compile.
  else if (!sealed || !in["model"].at("file").at("regions").empty())
    input = *loadAgain(input, input.text, cancel);

  if (std::shared_ptr<const Input> whole = restoredFromDisk(input, cancel))
    return whole;
  if (input.isExcerpt())
    input.notes.push_back(
        fmt::format("{}: the workspace holds only the part of {} that its regions "
                    "need",
                    workspacePath, fs::path(input.path).filename().string()));
  return std::make_shared<Input>(std::move(input));
}

} // namespace espalier
