#include "core/measure/capture.h"

#include "core/load/files.h"
#include "core/model/error.h"
#include "core/model/json_fields.h"

#include <QRegularExpression>
#include <fmt/format.h>

#include <filesystem>

namespace espalier {

namespace fs = std::filesystem;

ESPALIER_JSON_FIELDS(CapturedArray, label, type, box, stored, host, offset)
ESPALIER_JSON_FIELDS(CapturedCall, sizes, count, weight, arrays)
ESPALIER_JSON_FIELDS(Capture, function, total, calls, program)

namespace {

std::string indexIn(const std::string& folder) {
  return folder + "/calls.json";
}

bool isSound(const CapturedCall& call) {
  constexpr long far = 1L << 40;
  const auto near = [](long value) { return value > -far && value < far; };
  return call.weight > 0 && std::ranges::all_of(call.arrays, [&](const CapturedArray& array) {
           return near(array.offset) && std::ranges::all_of(array.box, [&](const auto& ends) {
                    return near(ends.first) && near(ends.second) && ends.first <= ends.second;
                  });
         });
}

Capture readCapture(const std::string& folder) {
  const auto damaged = [&](const char* cause) {
    return InputError(fmt::format("{}: the captured calls are damaged: {}. Profile the project "
                                  "again, or remove {} to run on random data",
                                  indexIn(folder), cause, folder));
  };
  try {
    const nlohmann::json json = nlohmann::json::parse(readFile(indexIn(folder)));
    Capture capture = json;
    capture.folder = folder;
    capture.compiler = json.at("compiler") == "clang" ? Compiler::Clang : Compiler::Gcc;
    if (capture.calls.empty() || !std::ranges::all_of(capture.calls, isSound))
      throw damaged("a number is missing or out of range");
    return capture;
  } catch (const nlohmann::json::exception& failure) {
    throw damaged(failure.what());
  }
}

} // namespace

std::string Capture::dataFile(std::size_t call, std::size_t array) const {
  return fmt::format("{}/{}-{}.data", folder, call, array);
}

bool Capture::fits(const RegionDescription& region) const {
  const Sizes& sizes = calls.front().sizes;
  const auto isFree = [](const Parameter& parameter) { return parameter.factors.empty(); };
  return function == region.function &&
         std::ranges::count_if(region.parameters, isFree) == std::ssize(sizes) &&
         std::ranges::all_of(region.parameters, [&](const Parameter& parameter) {
           return !isFree(parameter) || sizes.contains(parameter.name);
         });
}

std::string captureFolderOf(const std::string& workspace) {
  return fs::absolute(workspace).replace_extension(".calls");
}

void saveCapture(const Capture& capture) {
  nlohmann::json json = capture;
  json["compiler"] = toString(capture.compiler);
  writeAtomically(indexIn(capture.folder), json.dump(1) + '\n');
}

void setCaptureBeside(const std::string& workspace, const Capture* capture) {
  const std::string folder = captureFolderOf(workspace);
  if (capture != nullptr && isSameFile(indexIn(folder), indexIn(capture->folder)))
    return;
  try {
    if (fs::exists(folder) && fs::remove(indexIn(folder)))
      for (const fs::directory_entry& entry : fs::directory_iterator(folder))
        if (entry.path().extension() == ".data")
          fs::remove(entry);
    if (capture != nullptr)
      fs::copy(capture->folder, folder,
               fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  } catch (const fs::filesystem_error& failure) {
    throw Error(
        fmt::format("{}: cannot write the captured calls: {}", folder, failure.code().message()));
  }
}

RunSettings withCaptureBeside(RunSettings settings, const std::string& workspace) {
  const std::string folder = captureFolderOf(workspace);
  if (std::error_code ignored; !fs::exists(indexIn(folder), ignored))
    return settings;
  settings.capture = std::make_shared<Capture>(readCapture(folder));
  // The folder may come from anybody, so it cannot name just any program.
  static const QRegularExpression plain(
      QRegularExpression::anchoredPattern("(cc|gcc|clang)(-[0-9.]+)?"));
  if (plain.match(QString::fromStdString(settings.capture->program)).hasMatch())
    settings.programs[settings.capture->compiler] = settings.capture->program;
  return settings;
}

std::vector<RunSettings> settingsOfCalls(const RunSettings& settings,
                                         const RegionDescription& region) {
  const Capture* capture = settings.capture.get();
  if (!capture || !capture->fits(region) || settings.sizes != capture->calls.front().sizes)
    return {};
  std::vector<RunSettings> all;
  for (const CapturedCall& call : capture->calls)
    all.emplace_back(settings).sizes = call.sizes;
  // The sizes of the others already set them apart.
  const auto first = std::make_shared<Capture>(*capture);
  first->calls.resize(1);
  all.front().capture = first;
  return all;
}

} // namespace espalier
