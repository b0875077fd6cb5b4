#include "core/load/c_input.h"

#include "core/load/worker.h"
#include "core/model/description_json.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace espalier {

void readC(Input& input, const Input* stored, const Cancel& cancel) {
  askWorker(sourceRequest("readC", input, stored), input.path, cancel)
      .at("file")
      .get_to(input.file);
  setHeaders(input, input.file.headers);
}

void readOriginPragmas(Input& input, const Cancel& cancel) {
  const bool ownText = isCompiled(input.path) || !input.origin;
  const Input source{.path = ownText ? input.path : input.origin->path,
                     .text = ownText ? input.text : input.origin->text,
                     .flags = input.flags};
  if (isCompiled(source.path))
    input.file.pragmas = askWorker(sourceRequest("readPragmas", source, &input), input.path, cancel)
                             .at("file")
                             .get<FileDescription>()
                             .pragmas;
}

nlohmann::json sourceRequest(const std::string& command, const Input& input, const Input* stored) {
  return {{"command", command},
          {"path", input.path},
          {"text", input.text},
          {"flags", input.flags},
          {"line", input.line},
          {"cxx", languageOf(input.path) == SourceLanguage::Cxx},
          {"file", stored ? FileDescription{.headers = stored->file.headers} : FileDescription()}};
}

void setHeaders(Input& input, std::vector<StoredFile> found) {
  std::vector<StoredFile>& headers = input.file.headers;
  headers.clear();
  for (StoredFile& header : found) {
    input.sources.push_back(header.path);
    header.path = std::filesystem::path(header.path).lexically_normal();
    if (std::ranges::count(headers, header.path, &StoredFile::path) == 0)
      headers.push_back(std::move(header));
  }
}

} // namespace espalier
