#include "core/load/ir_input.h"

#include "core/load/c_input.h"
#include "core/load/fortran_input.h"
#include "core/load/worker.h"
#include "core/model/description_json.h"
#include "core/model/error.h"

#include <nlohmann/json.hpp>

namespace espalier {
namespace {

using nlohmann::json;

void readCompiled(Input& input, const Input* stored, const Cancel& cancel) {
  json request = sourceRequest("compileToIr", input, stored);
  // These go last, since the user's own may ask for what would blur the loops.
  for (const char* flag : {"-O0", "-g", "-gcolumn-info", "-fno-math-errno", "-fno-openmp",
                           "-Xclang", "-disable-O0-optnone"})
    request["flags"].push_back(flag);
  if (languageOf(input.path) == SourceLanguage::C)
    request["flags"].push_back("-femit-all-decls");
  const json compiled = askWorker(request, input.path, cancel);
  readModule(input, compiled.at("module"), StoredFile{input.path, input.text}, cancel);
  setHeaders(input, compiled.at("file").get<FileDescription>().headers);
  readOriginPragmas(input, cancel);
}

} // namespace

std::string compileToIr(const std::string& path, const std::string& text,
                        const std::vector<std::string>& flags, const Cancel& cancel) {
  const Input source{.path = path, .text = text, .flags = flags};
  return askWorker(sourceRequest("compileToIr", source, nullptr), path, cancel).at("module");
}

std::string moduleForOptimizing(const Input& input, const Cancel& cancel) {
  json request = sourceRequest("compileToIr", input, &input);
  for (const char* flag : {"-O2", "-fno-openmp", "-Xclang", "-disable-llvm-passes"})
    request["flags"].push_back(flag);
  try {
    return askWorker(request, input.path, cancel).at("module");
  } catch (const InputError&) {
    return {};
  }
}

std::string strictModule(const std::string& module, const std::string& path) {
  return askWorker({{"command", "makeStrict"}, {"module", module}}, path).at("module");
}

void readModule(Input& input, const std::string& module, const std::optional<StoredFile>& source,
                const Cancel& cancel) {
  json request = {
      {"command", "readIr"}, {"path", input.path}, {"text", module}, {"line", input.line}};
  if (source)
    request["origin"] = {{"name", source->path}, {"text", source->text}};
  const json reply = askWorker(request, input.path, cancel);
  reply.at("file").get_to(input.file);
  reply.at("module").get_to(input.module);
  if (reply.contains("origin"))
    input.origin = StoredFile{reply["origin"].at("path"), reply["origin"].at("text")};
}

void readIr(Input& input, const Input* stored, const Cancel& cancel) {
  if (isCompiled(input.path))
    return readCompiled(input, stored, cancel);
  if (languageOf(input.path) == SourceLanguage::Fortran)
    return readModule(input, compileFortran(input, cancel), StoredFile{input.path, input.text},
                      cancel);
  if (stored)
    input.origin = stored->origin;
  readModule(input, input.text, input.origin, cancel);
  input.text = input.module;
  readOriginPragmas(input, cancel);
}

} // namespace espalier
